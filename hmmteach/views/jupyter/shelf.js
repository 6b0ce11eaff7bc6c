// One value that the browser's own storage holds for a notebook. It outlives the tab.
export class Shelf {
  constructor(panel, kind) {
    Object.assign(this, { panel, kind });
    this.usedKey = null; // which is not `key` after a rename
  }

  // Two servers can have one address, one after the other, and the same names in different folders.
  get key() {
    const { baseUrl, serverRoot } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
    const place = [new URL(baseUrl, location.href).pathname, serverRoot, this.panel.context.path];
    return `hmmteach ${this.kind} ${JSON.stringify(place)}`;
  }

  read() {
    try {
      const value = JSON.parse(localStorage.getItem(this.key));
      if (value) this.usedKey = this.key;
      return value;
    } catch {
      return null;
    }
  }

  write(value) {
    this.clear();
    try {
      localStorage.setItem((this.usedKey = this.key), JSON.stringify(value));
    } catch {} // the browser has no storage, and Jupyter still asks before the tab is closed
  }

  // Only what this tab has read or written.
  clear() {
    try {
      if (this.usedKey) localStorage.removeItem(this.usedKey);
    } catch {}
    this.usedKey = null;
  }
}
