// Calls the REST API with the session's cookie.

export const EVERYWHERE = "projects/-/locations/-";
const ROLES = ["viewer", "planner", "applier", "admin"];

export class ApiError extends Error {
  /**
   * @param {number} status Zero if nothing answered.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {Record<string, string>} query
 */
export function addressOf(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return `/v1/${path}${given.size > 0 ? "?" : ""}${given}`;
}

/**
 * @param {string} address
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function call(address, options) {
  const headers = { "X-Loam-Web": "1", "Content-Type": "application/json" };
  const reply = await fetch(address, { headers, ...options }).catch(() => {
    throw new ApiError(0, "The server cannot be reached.");
  });
  // The same address now gives the sign-in page.
  if (reply.status === 401) location.reload();
  const text = await reply.text();
  const isJson = reply.headers.get("Content-Type")?.startsWith("application/json");
  const body = isJson ? JSON.parse(text) : {};
  if (reply.ok) return body;
  throw new ApiError(reply.status, body.error?.message ?? `The server answered ${reply.status}.`);
}

/**
 * @param {string} path
 * @param {Record<string, string>} [query]
 * @param {AbortSignal} [signal]
 */
export function get(path, query, signal) {
  return call(addressOf(path, query), { signal });
}

/**
 * Gives an empty object for what does not exist.
 * @param {string} path
 */
export async function find(path) {
  try {
    return await get(path);
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return {};
    throw error;
  }
}

/**
 * @param {string} path
 * @param {object} body
 */
export function post(path, body = {}) {
  return call(addressOf(path), { method: "POST", body: JSON.stringify(body) });
}

export async function signOut() {
  await call("/session", { method: "DELETE" });
  location.reload();
}

let role = "viewer";

/** @returns {Promise<{name: string, role: string}>} */
export async function loadCaller() {
  const caller = await get("caller");
  role = caller.role;
  return caller;
}

/**
 * Only decides what to offer: the server checks again.
 * @param {"planner" | "applier"} needed
 */
export function mayActAs(needed) {
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}
