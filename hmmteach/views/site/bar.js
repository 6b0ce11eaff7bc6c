// The bar above a live notebook, and the messages below it.

export const at = (name) => new URL(name, import.meta.url).href;

document.head.insertAdjacentHTML("beforeend", `<link rel="stylesheet" href="${at("live.css")}"><link rel="icon" href="${at("../lab/favicon.ico")}">`);
document.body.insertAdjacentHTML(
  "afterbegin",
  `<nav class="hmm-live" aria-label="Course">
    <a href="${at("../../index.html")}">Contents</a>
    <button data-does="run" disabled>Run all</button>
    <button data-does="upload" disabled title="Put a file from your computer beside this notebook">Upload</button>
    <button data-does="download" disabled>Download my work</button>
    <button data-does="load" disabled title="Load a zip of work from another computer">Load</button>
    <input data-does="choose-zip" type="file" accept=".zip" hidden>
  </nav>
  <div class="hmm-live-messages">
    <p role="status" hidden><span></span><progress aria-label="Progress"></progress></p>
  </div>`,
);
export const bar = document.querySelector(".hmm-live");
// On a narrow screen the bar can take two rows, and the notebook must start below it.
new ResizeObserver(() => document.body.style.setProperty("--hmm-bar", `${bar.offsetHeight}px`)).observe(bar);
const messages = document.querySelector(".hmm-live-messages");

// `done` runs from 0 to 1, and is left out when nobody knows how far there is to go.
export function progress(text, done) {
  const line = messages.firstElementChild;
  line.hidden = !text;
  line.firstChild.textContent = text;
  if (done === undefined) line.lastChild.removeAttribute("value");
  else line.lastChild.value = done;
}

// A question stays until one of its choices is pressed, and resolves to that choice.
export function ask(text, ...choices) {
  messages.insertAdjacentHTML("beforeend", `<p role="alert"><span></span></p>`);
  const line = messages.lastElementChild;
  line.firstChild.textContent = text;
  return new Promise((resolve) => {
    for (const choice of choices) {
      const button = line.appendChild(document.createElement("button"));
      button.textContent = choice;
      button.onclick = () => {
        line.remove();
        resolve(choice);
      };
    }
  });
}

// A note stays until it is dismissed.
export function note(text) {
  ask(text, "OK");
}

const NOTES = `hmmteach notes ${at(".")}`;

// Load the page again, and show these notes there.
export function reload(notes) {
  sessionStorage[NOTES] = JSON.stringify(notes);
  location.reload();
}

export function showEarlierNotes() {
  JSON.parse(sessionStorage[NOTES] ?? "[]").forEach(note);
  delete sessionStorage[NOTES];
}
