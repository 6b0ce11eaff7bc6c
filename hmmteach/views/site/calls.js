// How the page asks the notebook's Python to do something.
import { untilFree } from "./queue.js";

export class Restarted extends Error {}

// Call a function of the course. Gives what it prints.
export async function call(panel, module, name, ...values) {
  await untilFree(panel);
  const code = `__import__("importlib").import_module("hmmteach.${module}").${name}(*${JSON.stringify(values)})`;
  // Pyodide's kernel counts every request, even without `store_history`. The page must count it too,
  // or the number of a cell's output would differ from that of its input.
  const future = panel.sessionContext.session.kernel.requestExecute({ code, store_history: true });
  let printed = "";
  future.onIOPub = ({ content }) => (printed += content.name === "stdout" ? content.text : "");
  const { content } = await future.done.catch(() => Promise.reject(new Restarted("Python was restarted. Try again.")));
  if (content.status !== "ok") throw new Error(content.evalue ?? "a cell before it failed. Try again.");
  return printed;
}

// For the requests that `answer` in browser.py knows.
export async function request(panel, ...values) {
  const reply = JSON.parse(await call(panel, "browser", "answer", ...values));
  if ("error" in reply) throw new Error(reply.error);
  return reply;
}
