// When a cell fails or is stopped, JupyterLite silently drops every message that waits behind it.
// So a widget's messages, and the page's own, wait here until no cell is running.
const queues = new WeakMap();

class Queue {
  constructor(kernel) {
    this.running = new Set(); // the ids of requests to run a cell
    this.waiting = []; // what to do when there are none

    const send = kernel._sendMessage.bind(kernel); // no public method lets a message be delayed
    kernel._sendMessage = (message, ...rest) => {
      const { msg_id, msg_type } = message.header;
      if (msg_type === "execute_request") this.running.add(msg_id);
      if (msg_type === "comm_msg") this.whenFree(() => send(message, ...rest));
      else send(message, ...rest);
    };
    kernel.anyMessage.connect((_, { msg }) => msg.header.msg_type === "execute_reply" && this.onReply(msg));
    kernel.statusChanged.connect((_, status) => status.endsWith("restarting") && this.release());
  }

  whenFree(action) {
    if (this.running.size) this.waiting.push(action);
    else action();
  }

  onReply({ parent_header, content, metadata }) {
    this.running.delete(parent_header.msg_id);
    const hasDroppedTheRest = content.status === "error" && metadata.cause !== "interrupt";
    if (hasDroppedTheRest || !this.running.size) this.release();
  }

  release() {
    this.running.clear();
    for (const action of this.waiting.splice(0)) action();
  }
}

function queueOf(kernel) {
  if (!queues.has(kernel)) queues.set(kernel, new Queue(kernel));
  return queues.get(kernel);
}

export function guardMessages({ sessionContext }) {
  const guard = () => sessionContext.session?.kernel && queueOf(sessionContext.session.kernel);
  sessionContext.kernelChanged.connect(guard);
  guard();
}

export const isRunningACell = ({ sessionContext }) => queueOf(sessionContext.session.kernel).running.size > 0;

export async function untilFree({ sessionContext }) {
  await new Promise((free) => queueOf(sessionContext.session.kernel).whenFree(free));
  while (sessionContext.isRestarting) await new Promise((go) => setTimeout(go, 50));
}
