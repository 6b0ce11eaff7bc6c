// A message with buttons, at the top of a notebook or an editor. It never takes the keyboard.
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

document.head.append(element("link", { rel: "stylesheet", href: new URL("notice.css", import.meta.url) }));

export class Notice {
  // `buttons` gives what each does, by its label.
  constructor(panel, className, buttons) {
    this.panel = panel;
    this.node = element("div", { className, role: "status" });
    this.text = this.node.appendChild(element("span"));
    for (const [label, onclick] of Object.entries(buttons)) {
      this.node.append(element("button", { textContent: label, onclick }));
    }
  }

  show(text) {
    const { node } = this.panel;
    const notices = node.querySelector(".hmm-notices") ?? node.appendChild(element("div", { className: "hmm-notices" }));
    if (this.text.textContent !== text) this.text.textContent = text;
    if (!this.node.parentNode) notices.append(this.node);
  }

  hide() {
    this.node.remove();
  }
}
