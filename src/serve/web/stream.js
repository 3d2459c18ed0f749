// Server-sent events, and the sharing of a browser's few connections between them.

import { send } from "./api.js";

/**
 * They are read by hand, since EventSource cannot send a token.
 * @param {string} route
 * @param {AbortSignal} signal
 */
export async function* events(route, signal) {
  const { body } = await send(route, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader?.read(); piece && !piece.done; piece = await reader?.read()) {
    const frames = (unfinished + piece.value).split("\n\n");
    unfinished = frames.pop() ?? "";
    for (const frame of frames) {
      const field = (/** @type {string} */ name) =>
        frame
          .split("\n")
          .find((line) => line.startsWith(`${name}: `))
          ?.slice(name.length + 2);
      const data = field("data");
      if (data) yield { id: field("id"), name: field("event"), data: JSON.parse(data) };
    }
  }
}

/** A browser opens six connections to a host for all its tabs. Were they all streams, Save and Cancel would hang. */
const mostStreams = 3;
let streamsInTab = 0;

/**
 * Runs `stream` if a connection can be spared, and aborts it when the tab goes out of sight.
 * @param {AbortSignal} signal
 * @param {(until: AbortSignal) => Promise<void>} stream
 */
export async function withSpareConnection(signal, stream) {
  // An insecure origin has no locks to count with, so there only the tab with the focus streams.
  const { locks } = /** @type {Partial<Navigator>} */ (navigator);
  if (streamsInTab >= mostStreams || (!locks && !document.hasFocus())) return;
  const over = new AbortController();
  document.addEventListener("visibilitychange", () => over.abort(), { signal: over.signal });
  if (!locks) addEventListener("blur", () => over.abort(), { signal: over.signal });
  const run = () => stream(AbortSignal.any([signal, over.signal])).then(() => true);
  streamsInTab++;
  try {
    if (!locks) await run();
    for (let seat = 0; locks && seat < mostStreams; seat++) {
      if (await locks.request(`stream-${seat}`, { ifAvailable: true }, (lock) => lock && run())) break;
    }
  } catch {
    // Locks are refused where site data is blocked. The caller polls instead.
  } finally {
    streamsInTab--;
    over.abort();
  }
}
