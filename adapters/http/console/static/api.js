// Calls to the server. The token goes in a header, which no other site can make a browser send.
import { button, closeDialog, faint, field, form, html, showDialog, notify } from "./dom.js";

export class Forbidden extends Error {}

// A header can carry only printable ASCII. With other characters, `fetch` would not send the request.
export const storeToken = (token) => sessionStorage.setItem("token", token.replace(/[^!-~]/g, "?"));

export async function call(path, body) {
  const response = await fetch(`../v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  const message = Array.isArray(detail) ? detail.map((problem) => problem.msg).join("; ") : detail;
  throw new ([401, 403].includes(response.status) ? Forbidden : Error)(message);
}

/** Opens a dialog that states the consequence and asks for a reason, and then sends the command. */
export function command(title, consequence, control) {
  async function send({ value: reason }) {
    closeDialog();
    notify((await call("controls", { ...control, reason })).outcome);
    dispatchEvent(new Event("changed"));
  }
  showDialog(
    html("h2", {}, title),
    html("p", {}, consequence),
    form(send, field("Reason"), html("button", { class: "primary" }, "Confirm"), button("Cancel", closeDialog)),
    faint("The command is recorded with its time and reason."),
  );
}
