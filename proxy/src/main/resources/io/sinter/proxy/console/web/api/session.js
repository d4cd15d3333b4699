/** @import { Credentials } from "./credentials.js" */
import { get } from "./client.js";
import { connection } from "./http.js";
import { loadJobs } from "./jobs.js";

/** @type {{ mayWrite: boolean, clockAhead: number } | undefined} */
let session;

/** @param {Credentials} credentials */
export async function signIn(credentials) {
  if (!/^[ -~]+$/.test(credentials.token)) {
    throw new Error("A token contains only ASCII letters, digits and punctuation. Paste it again.");
  }
  connection.credentials = credentials;
  const answer = await get("/session");
  await loadJobs();
  session = { mayWrite: answer["may-write"], clockAhead: Date.parse(answer.time) - Date.now() };
}

export function signOut() {
  session = undefined;
  connection.credentials = null;
}

export function isSignedIn() {
  return session !== undefined;
}

/** Whether to offer what changes something. The server checks each request in any case. */
export function mayWrite() {
  return session?.mayWrite ?? false;
}

/** The time by the server's clock, which is the one that its answers use. */
export function now() {
  return Date.now() + (session?.clockAhead ?? 0);
}
