// What Run all, Download my work and Load do.
import { ask, bar, note, progress, reload } from "./bar.js";
import { call, request } from "./calls.js";
import { Journal, wholeJournal } from "./journal.js";
import { isRunningACell, untilFree } from "./queue.js";

const ANSWERS = "/drive/answers.json";
const USE_THE_ZIP = "Use the work in the zip";

// A zip is made from the files, and merged into them, so first they get what is still in the journal.
async function keepJournal(panel) {
  const journal = new Journal(ANSWERS);
  const entries = journal.entries();
  if (entries.length) await call(panel, "views.keeping.answers", "keep_journal", ANSWERS, JSON.stringify(entries));
  const kept = new Set(entries.map(({ id }) => id));
  for (const entry of journal.entries()) if (kept.has(entry.id)) journal.strike(entry);
  // Only its own cell can write what was typed in a model editor or a worksheet.
  const waiting = wholeJournal().filter(({ store }) => store !== ANSWERS);
  for (const notebook of new Set(waiting.map((entry) => entry.notebook))) {
    note(
      `Your last typing in ${notebook} is kept in this browser, but it cannot go into a zip yet. ` +
        "Open that notebook and press Run all. Then download your work.",
    );
  }
}

// Nobody but the person knows whether a zip is newer than the work that is here.
async function loadZip(panel, zip) {
  const reader = new FileReader();
  await new Promise((done) => ((reader.onloadend = done), reader.readAsDataURL(zip)));
  const data = reader.result.split(",")[1] ?? "";
  const { differs, made } = await request(panel, "compare", data);
  let choice = USE_THE_ZIP;
  if (differs) {
    progress("");
    const question = [
      made && `This zip was made on ${made}.`,
      `The zip and this browser have different work in ${differs}. Which version do you want to use?`,
      "If you choose the zip, a copy of each replaced file is kept. With either version, the rest of the zip is loaded.",
    ];
    choice = await ask(question.join(" ").trim(), USE_THE_ZIP, "Keep the work in this browser", "Cancel");
  }
  if (choice === "Cancel") return;
  progress("Loading your work…");
  const { notes } = await request(panel, choice === USE_THE_ZIP ? "load" : "load the rest", data);
  reload([notes.join(" ")]);
}

// `savers` has the open notebooks as its keys.
export function connectButtons(app, savers, saveAll) {
  const withNotebook = (doing, action) => async () => {
    const panel = savers.has(app.shell.currentWidget) ? app.shell.currentWidget : [...savers.keys()][0];
    try {
      if (!panel) throw new Error("open a notebook first.");
      if (isRunningACell(panel)) progress(`${doing} will begin when the running cell ends, or when you stop it.`);
      await untilFree(panel);
      progress(`${doing}…`);
      await saveAll();
      await keepJournal(panel);
      await action(panel);
    } catch (error) {
      note(`${doing} failed: ${error.message}`);
    }
    progress("");
  };
  const [run, download, load, chooser] = ["run", "download", "load", "choose-zip"].map((name) =>
    bar.querySelector(`[data-does="${name}"]`),
  );
  run.onclick = () => app.commands.execute("notebook:run-all-cells");
  download.onclick = withNotebook("Packing your work", async (panel) => {
    const { zip, notes } = await request(panel, "download");
    notes.forEach(note);
    const bytes = Uint8Array.from(atob(zip), (c) => c.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
    Object.assign(document.createElement("a"), { href, download: "hmm-work.zip" }).click();
  });
  load.onclick = () => chooser.click();
  chooser.onchange = () => {
    const [zip] = chooser.files;
    chooser.value = "";
    if (zip) withNotebook("Loading your work", (panel) => loadZip(panel, zip))();
  };
}
