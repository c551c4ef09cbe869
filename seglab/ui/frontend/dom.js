/** An element with these properties and children. Text stays text. */
export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export const button = (label, onclick, className = "") =>
  element("button", { type: "button", className: `button ${className}`, onclick }, label);

export const isTyping = ({ target }) => target.matches("textarea, input[type=text], input[type=number]");
