// Commands and decisions: saying beforehand what they do, following their outcome, and undoing them.
import { html, signal, useEffect, useRef, useState } from "../lib/vendor.js";
import { call } from "./api.js";
import { Badge, Button, closeDialog, dialog, DialogTitle, Faint, Problem } from "./elements.js";
import { useAction } from "./hooks.js";
import { announceChange, status } from "./status.js";

const NO_ANSWER = "The server did not answer, so this may or may not have been done. History will show it.";

/** The id of the last command, whose outcome `Notice` follows. */
const lastCommand = signal();

/** Sends a command or a decision, and has every view reload. */
export async function decide(path, body) {
  try {
    return await call(path, body);
  } catch (error) {
    if (!error.status) error.message = NO_ANSWER;
    if (error.status === 409) error.message = `Conflict. ${error.message}`;
    throw error;
  } finally {
    announceChange();
  }
}

/** Opens a dialog that lists all that a command will do, and then sends it for that state only. */
export const command = (control) => (dialog.value = html`<${CommandDialog} key=${Math.random()} control=${control} />`);

function CommandDialog({ control }) {
  const [preview, setPreview] = useState();
  const [reason, setReason] = useState("");
  const { run, isBusy, error } = useAction();
  const load = async () => setPreview(await call("controls/preview", control));
  useEffect(() => void run(load), []);

  async function send() {
    try {
      const { id } = await decide("controls", { ...control, version: preview.version, seen: preview.seen, reason });
      lastCommand.value = id;
      closeDialog();
    } catch (refusal) {
      if (refusal.status === 409) {
        setPreview(null);
        await load().then(
          () => (refusal.message += " Above is what the command would do now."),
          (problem) => (refusal.message += ` ${problem.message}`),
        );
      }
      throw refusal;
    }
  }
  function submit(event) {
    event.preventDefault();
    if (preview) run(send);
  }
  return html`
    <form class="stack" onSubmit=${submit}>
      <${DialogTitle}>${preview?.title ?? (error ? "This cannot be done" : "Checking what this would do…")}<//>
      <div class="stack" aria-live="polite">${preview && html`<${Effects} ...${preview} isUndo=${Boolean(control.undoes)} />`}</div>
      <${Problem} error=${error} />
      <label class="field">Reason, for the history <input maxlength="2000" value=${reason} onInput=${(event) => setReason(event.target.value)} /></label>
      <div class="row">
        <${Button} tone="primary" isInactive=${!preview || isBusy}>Confirm<//>
        <${Button} onClick=${closeDialog}>Cancel<//>
      </div>
    </form>
  `;
}

function Effects({ after, effects, can_be_undone, isUndo }) {
  const hasWorker = status.value.workers.some(({ state }) => state === "running");
  return html`
    ${after.length > 0 && html`<p>It comes after these commands, which still wait: ${after.join("; ")}.</p>`}
    <ul>${effects.map((effect) => html`<li>${effect}</li>`)}</ul>
    ${!hasWorker && html`<p class="warn">No worker is known to be running. Nothing of this happens until one takes the command.</p>`}
    ${!isUndo && html`<${Faint}>${can_be_undone ? "It can be undone from History, except for what is discarded or dropped." : "It cannot be undone."}<//>`}
  `;
}

function UndoDialog({ entry }) {
  const { run, isBusy, error } = useAction();
  const undo = () => run(() => decide("decisions/undo", { id: entry.id }).then(closeDialog));
  return html`
    <div class="stack">
      <${DialogTitle}>Undo: ${entry.title}<//>
      <p>${entry.undo.effect}</p>
      <${Problem} error=${error} />
      <div class="row">
        <${Button} tone="primary" isInactive=${isBusy} onClick=${undo}>Confirm<//>
        <${Button} onClick=${closeDialog}>Cancel<//>
      </div>
    </div>
  `;
}

export function UndoButton({ entry }) {
  if (!entry?.undo) return null;
  const open = () => (entry.undo.control ? command(entry.undo.control) : (dialog.value = html`<${UndoDialog} entry=${entry} />`));
  return html`<${Button} onClick=${open}>Undo<//>`;
}

export function StateBadge({ entry }) {
  if (!entry) return html`<${Badge}>Sent<//>`;
  if (entry.state === "waiting") return html`<${Badge} tone="warn">Waiting for a worker${entry.is_undone && " to undo it"}<//>`;
  if (entry.is_undone) return html`<${Badge}>Undone<//>`;
  return entry.state === "refused" ? html`<${Badge} tone="bad">Refused<//>` : html`<${Badge} tone="good">Done<//>`;
}

/** Returns the history's entry with this id. Once it is not among the latest, only History undoes it. */
export function useEntry(id) {
  const last = useRef();
  const found = status.value.latest.find((entry) => entry.id === id);
  if (found) return (last.current = found);
  if (last.current?.id !== id || !id) return null;
  const isUnknown = last.current.state === "waiting" && !status.value.waiting;
  return isUnknown ? null : { ...last.current, undo: null };
}

/**
 * Lets one item be decided once, until that decision is undone.
 * `send` takes a path, a body and optionally a callback. That gets the response, which is also `result`.
 */
export function useDecision() {
  const [result, setResult] = useState();
  const { run, isBusy, error } = useAction();
  const entry = useEntry(result?.id);
  const isDecided = Boolean(result) && !entry?.is_undone;
  const send = (path, body, onSent) =>
    run(async () => {
      const response = await decide(path, body);
      setResult(response);
      onSent?.(response);
    });
  return { send, result, entry, error, isBusy, isDecided, isInactive: isBusy || isDecided };
}

/** Shows, beside the item that was decided, what became of the decision. */
export const Outcome = ({ decision: { result, entry, error, isBusy }, text = entry?.title }) => html`
  <div class="row outcome" role="status">
    ${isBusy ? html`<${Badge}>Sending…<//>` : result && html`<${StateBadge} entry=${entry} /><span>${text}</span><${UndoButton} entry=${entry} />`}
  </div>
  <${Problem} error=${error} />
`;

/** Follows the last command, in a place that is in view wherever the page is scrolled. */
export const Notice = () => html`
  <aside class="notice" aria-label="Last command" aria-live="polite">${lastCommand.value && html`<${CommandOutcome} />`}</aside>
`;

function CommandOutcome() {
  const entry = useEntry(lastCommand.value);
  return html`
    <div class="row">
      <${StateBadge} entry=${entry} />
      <span>${entry?.outcome ?? entry?.title}</span>
      <${UndoButton} entry=${entry} />
      <${Button} onClick=${() => (lastCommand.value = null)}>Hide<//>
    </div>
  `;
}
