// Saying what a question means: by one of its readings, or by its right answer.
import { html } from "../lib/vendor.js";
import { Button, Faint, TextForm } from "./elements.js";
import { percent } from "./format.js";

export function ReadingPicker({ readings, isInactive, onPick, onAnswer }) {
  const item = (reading) => html`
    <li key=${reading.reading}>
      <div>
        <bdi>${reading.label}</bdi> <small class="faint">${percent(reading.probability)} likely</small>
        <${Faint}><bdi>${reading.answer}</bdi><//>
      </div>
      <${Button} isInactive=${isInactive} aria-label="Teach this: ${reading.label}" onClick=${() => onPick(reading)}>Teach this<//>
    </li>
  `;
  return html`
    ${readings.length ? html`<ul class="readings">${readings.map(item)}</ul>` : html`<${Faint}>The bot has no reading to offer.<//>`}
    <${TextForm} label="Or the right answer, with | between its items" action="Teach answer" isInactive=${isInactive} onSubmit=${onAnswer} />
  `;
}
