// Saves a notebook at each edit. Jupyter's own autosave waits for two minutes.
import { cellsIn, cellsOf, merged, replaceCells, textOf, typed } from "./cells.js";
import { hasChangedElsewhere } from "./files.js";
import { Unsaved } from "./unsaved.js";

const DELAY_MS = 500;
const NO_SERVER_MS = 3000;
const REFUSED_MS = 30_000; // Jupyter shows a dialog for each save that is refused

class NoServer extends Error {}

export class Saver {
  constructor(panel, contents, isActive) {
    Object.assign(this, { panel, contents, isActive });
    this.saved = cellsOf(panel); // those in the file, when this tab last read or wrote it
    this.saving = this.saved; // those of the latest save, which may not have ended
    this.queue = Promise.resolve();
    this.timer = null;
    this.unsaved = new Unsaved(panel);
    this.guardAgainstOtherWriters(panel.context);

    const { signal } = (this.listening = new AbortController());
    panel.context.model.contentChanged.connect(() => this.onChange(), this);
    document.addEventListener("visibilitychange", () => this.saveIn(0), { signal });
    addEventListener("focus", () => this.inTurn(() => this.catchUp()).catch(() => {}), { signal });
    panel.disposed.connect(() => {
      this.listening.abort();
      this.unsaved.forget(); // Jupyter has asked whether to discard the edits
    });
  }

  // If the file has changed, Jupyter's save opens a dialog in which the next key overwrites the
  // file, and whose other choice drops the edits. No public method lets the two be merged.
  guardAgainstOtherWriters(context) {
    const revert = context.revert.bind(context);
    const ask = context._raiseConflict?.bind(context);
    context.revert = () => (this.panel.isDisposed ? revert() : this.reload(revert));
    context._raiseConflict = async (...details) => {
      if (this.panel.isDisposed || !this.isActive()) return ask(...details);
      await this.merge();
      return context.contentsModel;
    };
  }

  // Go on from any edits that an earlier visit could not save.
  resume() {
    if (this.isActive()) this.unsaved.restore();
    this.onChange();
  }

  onChange() {
    this.keepCopy();
    this.saveIn(DELAY_MS);
  }

  keepCopy() {
    if (this.panel.isDisposed) return;
    if (this.hasEdits && this.isActive()) this.unsaved.keep([this.saved, this.saving].map(textOf));
    else this.unsaved.forget();
  }

  get hasEdits() {
    return typed(this.panel) !== textOf(this.saved);
  }

  inTurn(job) {
    const result = this.queue.then(() => !this.panel.isDisposed && this.isActive() && job());
    this.queue = result.catch(() => {});
    return result;
  }

  saveIn(delay) {
    if (this.timer && delay > 0) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.timer = null;
      this.save().catch((error) => {
        this.timer = clearTimeout(this.timer);
        this.saveIn(error instanceof NoServer ? NO_SERVER_MS : REFUSED_MS);
      });
    }, delay);
  }

  // Resolves when every edit so far is in the file.
  save() {
    return this.inTurn(async () => {
      const { context } = this.panel;
      if (this.hasEdits && context.contentsModel.writable) await this.write();
      // Jupyter asks before it closes a "dirty" notebook. That is right while an edit is unsaved.
      if (this.hasEdits) context.model.dirty = true;
      this.onSaved?.();
    });
  }

  async write() {
    await this.checkServer();
    const cells = (this.saving = cellsOf(this.panel));
    this.keepCopy();
    await this.panel.context.save();
    const wasReadInstead = this.saving !== cells;
    this.saved = this.saving;
    this.keepCopy();
    if (wasReadInstead && this.hasEdits) await this.write();
  }

  // Jupyter says by itself that the server has gone. A dialog for each edit would add nothing.
  async checkServer() {
    try {
      await this.contents.get(this.panel.context.path, { content: false });
    } catch (error) {
      if (error instanceof TypeError) throw new NoServer("Jupyter's server does not answer.");
    }
  }

  // The same notebook may be open in two tabs. Edits of our own are merged when they are saved.
  async catchUp() {
    const hasChanged = await hasChangedElsewhere(this.contents, this.panel.context);
    if (hasChanged && !this.hasEdits) await this.merge();
  }

  // Take on the file's edits. This tab keeps its outputs: the other tab's live views would be dead here.
  async merge() {
    this.isMerging = true;
    await this.panel.context.revert().finally(() => (this.isMerging = false));
  }

  // Jupyter's `revert` fetches the file, and gives it to the model. No unsaved edit is dropped.
  async reload(revert) {
    const { model } = this.panel;
    model.fromJSON = (file) => {
      delete model.fromJSON;
      const [base, ours, theirs] = [this.saved, cellsOf(this.panel), cellsIn(file)];
      if (this.isMerging && theirs.every(({ id }) => id)) {
        this.saved = this.saving = theirs;
        replaceCells(this.panel, merged(base, ours, theirs));
        this.onMerged?.();
      } else {
        model.fromJSON(file);
        this.saved = this.saving = cellsOf(this.panel);
      }
      if (this.isActive()) this.unsaved.quote(ours, textOf(base));
    };
    await revert().finally(() => delete model.fromJSON);
    this.onChange();
  }
}
