// The page's half of `KeptBoxes` in boxes.py. Every message to Python carries the journal.
const PATIENCE_MS = 2500;
const MOST_REMEMBERED = 1000; // keystrokes
const BUSY = "Python has not answered yet. A cell may still be running, or Python may have stopped.";
const IN_BROWSER =
  "Your typing is kept in this browser, and is not in its file yet. " +
  "It goes there when Python is free, or when you next run this cell.";
const ONLY_ON_PAGE = "Your latest typing is not saved. Keep this tab open.";

const newId = () => Math.random().toString(36).slice(2);

class Keeper {
  // view.root       the element that holds the boxes
  // view.about()    what every message says besides, such as which problem is open
  // view.redraw()   is called when Python has answered the latest message. An earlier answer would
  //                 put back text that has been changed since.
  // view.place()    may move `line`, and is told whether that has something urgent to say
  constructor(model, view) {
    this.model = model;
    this.view = view;
    this.journal = new Journal(model.get("store"));
    this.typedHere = new Set(); // ids of entries
    this.offered = new Set(); // ids of entries, which Python may have written without our knowing
    this.lastTyped = []; // the text after each keystroke. Another tab may have written any of them.
    this.before = new WeakMap(); // each box's text before the keystroke
    this.awaited = null; // the latest message's ticket and time, until it has a receipt
    this.failure = "";
    this.line = Object.assign(document.createElement("p"), { className: "hmm-keeping", role: "status" });

    const receive = () => this.receive(model.get("receipt"));
    const { signal } = (this.listening = new AbortController());
    model.on("change:receipt", receive);
    signal.onabort = () => model.off("change:receipt", receive);
    view.root.addEventListener("focusin", ({ relatedTarget }) => {
      this.look();
      if (!view.root.contains(relatedTarget)) this.sync(); // another tab may have changed the file
    });
    addEventListener("focus", () => view.root.isConnected && this.sync(), { signal });
  }

  close() {
    clearTimeout(this.timer);
    this.listening.abort();
  }

  // Remember the text of the box in focus, which the next keystroke will replace.
  look() {
    this.before.set(document.activeElement, document.activeElement.value);
  }

  // Journal what a box holds now. `more` goes into the entry as it is.
  type(field, record, box, more = {}) {
    const earlier = this.journal.find(record, box);
    const shown = this.before.get(field) ?? field.value;
    const displaced = earlier?.displaced ?? [];
    let known = [shown];
    if (earlier) {
      const isUnseen = !this.typedHere.has(earlier.id) && earlier.text !== shown; // as from another tab
      if (isUnseen) displaced.push(earlier.text);
      const mayBeInFile = this.offered.has(earlier.id) || !this.typedHere.has(earlier.id);
      known = mayBeInFile ? [...earlier.known, earlier.text] : earlier.known;
    }
    this.before.set(field, field.value);
    this.note({ ...more, record, box, text: field.value, known: [...new Set(known)], displaced });
    this.lastTyped = [...this.lastTyped.slice(-MOST_REMEMBERED), { record, box, text: field.value }];
    this.hasNews = true;
  }

  note(entry) {
    const id = newId();
    this.typedHere.add(id);
    const notebook = window.jupyterapp?.shell.currentWidget?.context?.path; // the live site names it
    this.journal.write({ ...entry, id, notebook, time: Date.now() });
  }

  // Show Python's text in each box, unless the journal has a newer one. Gives the boxes that changed.
  fill(fields, record, boxOf, savedText) {
    const entries = this.journal.entries().filter((entry) => entry.record === record);
    const unsaved = new Map(entries.map(({ box, text }) => [box, text]));
    return fields.filter((field) => {
      const text = unsaved.get(boxOf(field)) ?? savedText(field);
      const differs = field.value !== text;
      if (differs) field.value = text;
      this.before.set(field, text);
      return differs;
    });
  }

  // Keystrokes wait their turn, so that fast typing builds no queue. But a message can be lost,
  // as when a laptop sleeps, so they do not wait for ever.
  sync() {
    if (this.awaited && Date.now() - this.awaited.time < PATIENCE_MS) this.say();
    else this.send({ act: "sync" });
  }

  send(message) {
    const typed = this.journal.entries();
    for (const { id } of typed) this.offered.add(id);
    this.hasNews = false;
    this.awaited = { ticket: newId(), time: Date.now() };
    this.timer ??= setTimeout(() => {
      this.isOverdue = true;
      this.say();
    }, PATIENCE_MS);
    this.isAsking ||= message.act !== "sync";
    this.say();
    try {
      this.model.send({ ...this.view.about(), ...message, typed, ticket: this.awaited.ticket });
    } catch {} // the kernel is dead, which the timer will say
  }

  receive({ ticket, kept, refused, failure }) {
    for (const entry of this.journal.entries()) {
      if (kept.includes(entry.id)) this.journal.strike(entry);
      else if (entry.id in refused) this.settleRefusal(entry, refused[entry.id]);
    }
    if (ticket !== this.awaited?.ticket) return;
    this.timer = clearTimeout(this.timer);
    this.awaited = null;
    this.isOverdue = this.isAsking = false;
    this.failure = failure;
    if (this.hasNews) return this.sync();
    this.view.redraw();
    this.say();
  }

  // The file holds a text that this entry's page never saw. What was typed just now is the newer of
  // the two, and what an earlier visit left behind is the older. Python sets the older one aside.
  settleRefusal(entry, inFile) {
    if (inFile === null) return this.journal.strike(entry);
    const [newer, older] = this.typedHere.has(entry.id) ? [entry.text, inFile] : [inFile, entry.text];
    const wasTypedOver = this.lastTyped.some(
      ({ record, box, text }) => record === entry.record && box === entry.box && text === older,
    );
    const displaced = wasTypedOver ? [] : [older]; // Python has already dealt with the entry's own
    this.note({ ...entry, text: newer, known: [inFile], displaced });
    this.hasNews = true;
  }

  say() {
    // What another tab has just typed is that tab's to report.
    const isUnsaved = this.journal.entries().some(({ id }) => this.typedHere.has(id) || this.offered.has(id));
    const whereabouts = this.journal.onlyInMemory.size ? ONLY_ON_PAGE : IN_BROWSER;
    let state = "saved";
    let text = this.model.get("saved");
    if (this.failure) {
      state = "failed";
      text = `Not saved. ${this.failure}`;
    } else if (this.isOverdue && (isUnsaved || this.isAsking)) {
      state = "waiting";
      text = isUnsaved ? `${BUSY} ${whereabouts}` : BUSY;
    } else if (isUnsaved || this.isAsking) {
      state = "saving";
      text = isUnsaved ? "Saving…" : this.line.textContent;
    }
    this.line.dataset.state = state;
    this.view.root.ariaBusy = state === "saving";
    // A screen reader would otherwise speak at every key.
    const isUrgent = ["failed", "waiting"].includes(state);
    this.line.ariaLive = isUrgent ? "polite" : "off";
    this.view.place?.(isUrgent);
    if (this.line.textContent !== text) this.line.textContent = text;
  }
}
