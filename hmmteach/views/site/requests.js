// Answers what Python asks of the page: its files, their locks, and whether Stop was pressed.
// asking.js is the other half. Python waits for each answer, so every request gets one, even if it
// fails. JupyterLite's own handler gives none then, and it has no locks.
const LOCK_PATIENCE_MS = 10_000; // after which a lock is taken to be that of a Python that died
const FOLDER = 0o040777;
const FILE = 0o100666;

const modeOf = ({ type }) => (type === "directory" ? FOLDER : FILE);

// The requests of JupyterLite's drive. Each is given a path and its data.
function fileRequests(contents) {
  const about = (path) => contents.get(path, { content: false });
  const whole = (path) => contents.get(path, { content: true });
  return {
    async lookup(path) {
      try {
        return { ok: true, mode: modeOf(await about(path)) };
      } catch (error) {
        if (errnoOf(error) === "ENOENT") return { ok: false };
        throw error;
      }
    },
    getmode: async (path) => modeOf(await about(path)),
    async getattr(path) {
      const { size, last_modified: mtime, created: ctime } = await about(path);
      const blocks = { blksize: 4096, blocks: Math.ceil(size / 512) };
      return { dev: 1, nlink: 1, uid: 0, gid: 0, rdev: 0, size, ...blocks, atime: mtime, mtime, ctime };
    },
    readdir: async (path) => (await whole(path)).content.map(({ name }) => name),
    async get(path) {
      const { content, format } = await whole(path);
      return { content: format === "json" ? JSON.stringify(content) : content, format };
    },
    async put(path, { data, format }) {
      await contents.save(path, { content: format === "json" && data ? JSON.parse(data) : data, type: "file", format });
    },
    async mknod(path, { mode }) {
      if ((mode & 0o170000) === (FOLDER & 0o170000)) await contents.save(path, { type: "directory", format: "json" });
      else await contents.save(path, { type: "file" });
    },
    async rename(path, { newPath }) {
      // Python's rename does replace a file, so it goes round renaming.js.
      await Object.getPrototypeOf(contents).rename.call(contents, path, newPath);
    },
    async rmdir(path) {
      await contents.delete(path); // JupyterLite asks this for files too
    },
  };
}

function errnoOf(error) {
  if (error.response?.status === 404 || /^(Could not find|Directory does not exist)/.test(error.message)) return "ENOENT";
  return error.name === "QuotaExceededError" ? "ENOSPC" : "EIO";
}

// The browser's own locks hold across tabs, and end with the tab that holds them.
function lockRequests() {
  const releases = new Map();
  const take = (path, options) =>
    new Promise((taken, failed) => {
      const hold = () => new Promise((release) => (releases.set(path, release), taken()));
      navigator.locks.request(`hmmteach ${import.meta.url} ${path}`, options, hold).catch(failed);
    });
  const unlock = (path) => void releases.get(path)?.();
  async function lock(path) {
    unlock(path); // in case Python was stopped while it held this
    await take(path, { signal: AbortSignal.timeout(LOCK_PATIENCE_MS) }).catch(() => take(path, { steal: true }));
  }
  return { lock, unlock };
}

function stopRequests(commands) {
  let pressedAt = 0;
  commands.commandExecuted.connect((_, { id }) => {
    if (id.includes("interrupt")) pressedAt = Date.now();
  });
  return { stopped: (_, { since }) => pressedAt > since };
}

// Serve one Python. Gives the name by which it must ask. `started` resolves to the Jupyter app.
export function serve(started) {
  const browsingContextId = crypto.randomUUID();
  const channel = new BroadcastChannel("/sw-api.v1"); // on which the service worker passes requests
  const handlers = started.then((app) => ({
    ...fileRequests(app.serviceManager.contents),
    ...lockRequests(),
    ...stopRequests(app.commands),
  }));
  channel.onmessage = async ({ data: message }) => {
    if (message.browsingContextId !== browsingContextId) return;
    const { method, path, data } = message.data;
    let response;
    try {
      response = { value: (await (await handlers)[method](path, data)) ?? null };
    } catch (error) {
      response = { errno: errnoOf(error) };
    }
    channel.postMessage({ browsingContextId, requestId: message.requestId, response });
  };
  return browsingContextId;
}
