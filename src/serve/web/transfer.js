// Sends a zip in parts. It goes on while the user looks at other views, and takes up an upload that broke off.

import { ApiError, api, path, pause, send } from "./api.js";

const partBytes = 8 << 20;
const fingerprintBytes = 1 << 20;
const triesForPart = 3;

/** @type {Set<string>} The ids of the uploads that this tab is sending. */
export const sending = new Set();

addEventListener("beforeunload", (event) => {
  if (sending.size > 0) event.preventDefault();
});

/**
 * Read before it is sent, since a request whose file cannot be read fails just as one to a lost server does.
 * @param {File} file
 * @param {number} start
 * @param {number} [end]
 */
function bytesOf(file, start, end) {
  const refuse = () => Promise.reject(new Error("The file has changed or gone since you chose it. Choose it again."));
  return file.slice(start, end).arrayBuffer().catch(refuse);
}

/**
 * A zip ends with the checksums of its files, so its end tells it from another of the same name, size and time.
 * @param {File} file
 */
async function fingerprintOf(file) {
  const end = new Uint8Array(await bytesOf(file, -fingerprintBytes));
  const fnv = end.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5);
  return `${file.lastModified}-${fnv >>> 0}`;
}

/**
 * @param {Upload} upload
 * @param {File} file
 * @param {number} part
 */
async function sendPart({ upload_id, part_size }, file, part) {
  const body = new Blob([await bytesOf(file, (part - 1) * part_size, part * part_size)]);
  for (let tries = 1; ; tries++) {
    try {
      return await send(path`/upload/${upload_id}/parts/${part}`, { method: "PUT", body });
    } catch (error) {
      // A 409 may be this same part, which the server has yet to see break off.
      const mayPass = error instanceof ApiError && [0, 409, 502, 503, 504].includes(error.status);
      if (!mayPass || tries === triesForPart) throw error;
      await pause(tries);
    }
  }
}

/**
 * This user's upload of this same file, or else a new one. It may be complete, if the last reply to it was lost.
 * @param {File} file
 * @param {string} scope
 * @returns {Promise<Upload>}
 */
async function uploadFor(file, scope) {
  const { name, size } = file;
  const fingerprint = await fingerprintOf(file);
  /** @type {{uploads: Upload[]}} */
  const { uploads } = await api("/uploads");
  const begun = uploads.find(
    (one) => one.owner === scope && one.name === name && one.size === size && one.fingerprint === fingerprint,
  );
  return begun ?? api("/upload/initiate", "POST", { name, size, fingerprint, part_size: partBytes });
}

/**
 * @param {File} file
 * @param {string} scope
 * @param {(upload: Upload) => void} onProgress
 */
export async function transfer(file, scope, onProgress) {
  const upload = await uploadFor(file, scope);
  const { upload_id, parts, received } = upload;
  if (sending.has(upload_id)) throw new Error("This tab is already sending that file.");
  sending.add(upload_id);
  try {
    for (let part = 1; part <= parts; part++) {
      onProgress(upload);
      if (received.includes(part)) continue;
      await sendPart(upload, file, part);
      received.push(part);
    }
    await api("/upload/complete", "POST", { upload_id });
  } finally {
    sending.delete(upload_id);
  }
}
