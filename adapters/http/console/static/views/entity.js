// Finding an entity, and its facts with the dates between which each holds.
import { html, useEffect, useState } from "../lib/vendor.js";
import { withQuery } from "../parts/api.js";
import { Badge, Card, Faint, Name, Pager, Polled, Search, Table } from "../parts/elements.js";
import { VALIDITY } from "../parts/explain.js";
import { usePoll } from "../parts/hooks.js";
import { status } from "../parts/status.js";

const POLL_MS = 10_000;

function Tense({ valid_from, valid_to }) {
  const now = Date.parse(status.value.time);
  if (valid_to && Date.parse(valid_to) <= now) return html` <${Badge}>ended<//>`;
  return valid_from && Date.parse(valid_from) > now && html` <${Badge} tone="mark">not yet<//>`;
}

const RELATION = ["Relation", ({ relation }) => html`<bdi>${relation}</bdi>`];
const OBJECT = ["Object", (fact) => html`<${Name} name=${fact.object} entity=${fact.entity} /><${Tense} ...${fact} />`];
const SUBJECT = ["Subject", (fact) => html`<${Name} name=${fact.subject} entity=${fact.entity} /><${Tense} ...${fact} />`];

function Facts({ id }) {
  const [offset, setOffset] = useState(0);
  const content = ({ name, entity, type, aliases, facts, incoming, left_out, incoming_left_out, page_size: size }) => html`
    <${Card} title=${html`<bdi>${name}</bdi>`} aside=${type && html`<${Badge}>${type}<//>`}>
      <${Faint}>
        ${entity !== name && html`Its id is <bdi>${entity}</bdi>. `}${aliases.length > 0 && `Also called ${aliases.join(", ")}. `}
        Times are in ${status.value.timezone}, the deployment's zone.
      <//>
      <${Table} rows=${facts} columns=${[RELATION, OBJECT, ...VALIDITY]} whenEmpty=${offset ? "No more facts." : "It is the subject of no fact."} />
      ${incoming.length > 0 && html`<h3>Facts that have it as their object</h3><${Table} rows=${incoming} columns=${[SUBJECT, RELATION, ...VALIDITY]} />`}
      <${Pager}
        page=${offset / size}
        size=${size}
        total=${offset + Math.max(facts.length + left_out, incoming.length + incoming_left_out)}
        onPage=${(page) => setOffset(page * size)}
      />
    <//>
  `;
  return html`<${Polled} poll=${usePoll(withQuery("history", { entity: id, offset }), POLL_MS)}>${content}<//>`;
}

function Matches({ search }) {
  const match = ({ id, name, type }) => html`
    <li key=${id}><${Name} name=${name} entity=${id} /> <span class="faint">${[type, id !== name && id].filter(Boolean).join(" · ")}</span></li>
  `;
  const list = (found) => (found.length ? html`<ul aria-label="Matches">${found.map(match)}</ul>` : html`<${Faint}>Nothing has such a name.<//>`);
  return html`<${Polled} poll=${usePoll(withQuery("entities", { search }), POLL_MS)} loading="Searching…">${list}<//>`;
}

export function Entity({ parameters: { id } }) {
  const [search, setSearch] = useState("");
  useEffect(() => setSearch(""), [id]);
  return html`
    <div class="row"><${Search} label="Find an entity, by its id or any part of its name" value=${search} onInput=${setSearch} /></div>
    ${search.trim() && html`<${Matches} search=${search.trim()} />`}
    ${id && html`<${Facts} key=${id} id=${id} />`}
  `;
}
