// The bar above a live notebook, and the messages below it.

export const at = (name) => new URL(name, import.meta.url).href;

document.head.insertAdjacentHTML("beforeend", `<link rel="stylesheet" href="${at("live.css")}"><link rel="icon" href="${at("../lab/favicon.ico")}">`);
document.body.insertAdjacentHTML(
  "afterbegin",
  `<nav class="hmm-live" aria-label="Course">
    <a href="${at("../../index.html")}">Contents</a>
    <button data-does="run" disabled>Run all</button>
    <button data-does="download" disabled>Download my work</button>
    <button data-does="load" disabled title="Load a zip of work from another computer">Load</button>
    <input data-does="choose-zip" type="file" accept=".zip" hidden>
  </nav>
  <div class="hmm-live-messages">
    <p role="status" hidden><span></span><progress aria-label="Progress"></progress></p>
  </div>`,
);
export const bar = document.querySelector(".hmm-live");
const messages = document.querySelector(".hmm-live-messages");

// `done` runs from 0 to 1, and is left out when nobody knows how far there is to go.
export function progress(text, done) {
  const line = messages.firstElementChild;
  line.hidden = !text;
  line.firstChild.textContent = text;
  if (done === undefined) line.lastChild.removeAttribute("value");
  else line.lastChild.value = done;
}

// A note stays until it is dismissed.
export function note(text) {
  messages.insertAdjacentHTML("beforeend", `<p role="alert"><span></span><button>OK</button></p>`);
  const line = messages.lastElementChild;
  line.firstChild.textContent = text;
  line.lastChild.onclick = () => line.remove();
}
