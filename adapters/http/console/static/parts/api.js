// Calls to the server. The token goes in a header, which no other site can make a browser send.
import { signal } from "../lib/vendor.js";

const TIMEOUT_MS = 120_000;

export const isSignedIn = signal(true);

export const token = () => sessionStorage.getItem("token");

export function storeToken(text) {
  // A header can carry only printable ASCII. With other characters, `fetch` would not send the request.
  sessionStorage.setItem("token", text.replace(/[^!-~]/g, "?"));
  isSignedIn.value = true;
}

/** `status` is the HTTP status, or undefined if no response came. */
export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Returns a path with a query string, without the parameters that are null or undefined. */
export const withQuery = (path, parameters) =>
  `${path}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null))}`;

/** Makes a GET request, or with a body a POST request, and returns the response's JSON. */
export async function call(path, body) {
  const sentToken = token();
  let response, text;
  try {
    response = await fetch(`../v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${sentToken}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    text = await response.text();
  } catch {
    throw new ApiError("The server did not answer.");
  }
  if (response.ok) return JSON.parse(text);
  if ([401, 403].includes(response.status) && sentToken === token()) isSignedIn.value = false;
  throw new ApiError(messageOf(response, text), response.status);
}

function messageOf(response, text) {
  if (!response.headers.get("Content-Type")?.includes("json")) return `The server failed with status ${response.status}.`;
  const { detail } = JSON.parse(text);
  const message = Array.isArray(detail) ? detail.map((problem) => problem.msg).join("; ") : String(detail);
  return message[0].toUpperCase() + message.slice(1) + (/[.?]$/.test(message) ? "" : ".");
}
