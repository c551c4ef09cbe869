"""Writing the report and editing its questions, as a student and a teacher do."""

from datetime import UTC, datetime

from benchmarks.driver import CHROMATICITY
from tests.browser.steps import work_of


def test_a_student_sees_how_an_answer_prints_and_what_is_missing(visit):
    tab, warnings = visit(CHROMATICITY, timezone_id="Pacific/Auckland").press("Hand in"), []
    tab.page.on("dialog", lambda dialog: warnings.append(dialog.message))
    box = tab.page.get_by_role("textbox", name="Does the histogram")
    low = box.bounding_box()["height"]
    tab.fill("Does the histogram", "4000*3000*5 within 3$\\sigma$. " * 30)
    assert box.bounding_box()["height"] > 2 * low and box.evaluate("b => b.scrollHeight <= b.offsetHeight")
    assert (
        "4000*3000*5" in tab.page.inner_text(".printed") and tab.page.locator(".printed math").count() == 30
    )
    tab.fill("Which method", "$$" + "x + " * 90 + "x$$")
    assert tab.page.locator(".printed").last.evaluate("shown => shown.scrollWidth <= shown.clientWidth")
    tab.fill("Which method", "")
    assert "your name; an answer to questions 2, 3, 4 and 5" in tab.page.inner_text(".lacking")
    tab.page.clock.set_fixed_time(datetime(2031, 5, 1, 20, tzinfo=UTC))
    assert b"2031-05-02" in tab.download("Report")[1] and "questions 2, 3, 4 and 5" in warnings[0]


def test_a_teacher_edits_the_questions(visit):
    tab = visit(CHROMATICITY).press("Pin").press("Hand in (1)").fill("What does a second patch", "Mine")
    assert tab.control("Remove question").count() == 0
    tab.press("For teachers: edit the questions").press("Remove question", 3).press("Add a question")
    tab.fill("Heading 5", "<b>Why</b>").fill("Question 5", "<img src=x> Why rg?").press("Done")
    assert "5. <b>Why</b>" in tab.text and "<img src=x> Why rg?" in tab.text
    assert tab.page.get_by_role("textbox", name="To a question that was removed").input_value() == "Mine"
    assert tab.chosen("Goes under") == "Notes"
    assert work_of(tab).pages["chromaticity"].questions[-1].title == "<b>Why</b>"
    tab.press("For teachers: edit the questions").press("Use the exercise's own questions").press("Done")
    assert tab.page.get_by_role("textbox", name="What does a second patch").input_value() == "Mine"
