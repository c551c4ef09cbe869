/** An element with these properties and children. Text stays text. */
export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** A new text node would have the browser try every :has() of the page again, which takes most of a frame. */
export function write(node, text) {
  if (node.firstChild && text) node.firstChild.data = text;
  else if (node.textContent !== text) node.textContent = text;
}

export const button = (label, onclick, className = "") =>
  element("button", { type: "button", className: `button ${className}`, onclick }, label);

export const isTyping = ({ target }) => target.matches("textarea, input[type=text], input[type=number]");
