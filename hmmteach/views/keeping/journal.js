// What was typed and is not in its file yet. It is in the browser's own storage, which is written
// at once, outlives the tab, and is shared by all tabs. `Typed` in boxes.py describes an entry.

// Two sites, or two users of a hub, can have one host and the same paths.
function journalPrefix() {
  const { baseUrl } = JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");
  return `hmmteach typed ${new URL(baseUrl ?? "/", location.href).pathname} `;
}

// The entries for every file, oldest first.
export function wholeJournal() {
  try {
    const prefix = journalPrefix();
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    const entries = keys.map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
    return entries.sort((a, b) => a.time - b.time);
  } catch {
    return []; // the browser has no storage for this page
  }
}

// The entries for one file. Each box has at most one, which is its latest text.
export class Journal {
  constructor(store) {
    this.store = store;
    this.onlyInMemory = new Map(); // what the browser would not store
  }

  key({ record, box }) {
    return journalPrefix() + JSON.stringify([this.store, record, box]);
  }

  entries() {
    const stored = wholeJournal().filter((entry) => entry.store === this.store);
    return [...stored, ...this.onlyInMemory.values()];
  }

  find(record, box) {
    return this.entries().find((entry) => entry.record === record && entry.box === box);
  }

  write(entry) {
    try {
      localStorage.setItem(this.key(entry), JSON.stringify({ ...entry, store: this.store }));
      this.onlyInMemory.delete(this.key(entry));
    } catch {
      this.strike(entry);
      this.onlyInMemory.set(this.key(entry), entry);
    }
  }

  strike(entry) {
    this.onlyInMemory.delete(this.key(entry));
    try {
      localStorage.removeItem(this.key(entry));
    } catch {} // then it was never there
  }
}
