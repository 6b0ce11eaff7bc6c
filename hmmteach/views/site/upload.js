// Copying a file from a person's computer into the folder of the open notebook.
import { ask, bar, note } from "./bar.js";
import { exists } from "./files.js";

const MAX_BYTES = 200_000_000; // as for a zip of work

function asBase64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

// The name under which to store a file, or null if the person would rather not store it.
async function chooseName(wanted, isTaken) {
  if (!(await isTaken(wanted))) return wanted;
  const question = `There is already a file called ${wanted} beside this notebook.`;
  const choice = await ask(question, "Keep both", "Replace it", "Cancel");
  if (choice === "Cancel") return null;
  if (choice === "Replace it") return wanted;
  for (let number = 2; ; number++) {
    const name = wanted.replace(/(\.[^.]*)?$/, (ending) => `-${number}${ending}`);
    if (!(await isTaken(name))) return name;
  }
}

async function upload(app, file, saveAll) {
  if (file.size > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES / 1e6} MB.`);
  const { contents } = app.serviceManager;
  const notebook = app.shell.currentWidget?.context;
  const folder = notebook?.path.replace(/[^/]*$/, "") ?? "";
  const isTaken = (name) => exists(contents, folder + name);
  // JupyterLite reads a % in a path as the start of an escape.
  const name = await chooseName(file.name.replaceAll("%", "_"), isTaken);
  if (!name) return;
  const content = await asBase64(file);
  await saveAll();
  await contents.save(folder + name, { name, type: "file", format: "base64", content });
  if (folder + name === notebook?.path) await notebook.revert();
  note(`${name} is now beside this notebook. It is stored in this browser only.`);
}

export function offerUploads(app, saveAll) {
  const chooser = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  bar.querySelector("[data-does=upload]").onclick = () => chooser.click();
  chooser.onchange = async () => {
    const files = [...chooser.files];
    chooser.value = ""; // so that the same file can be chosen again
    for (const file of files) {
      await upload(app, file, saveAll).catch((error) => note(`${file.name} was not uploaded: ${error.message}`));
    }
  };
}
