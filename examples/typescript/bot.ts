// A bot that keeps its own database and its own dialogue. It asks Pliant only which column a
// question means, and tells it what the user meant whenever it finds out.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

const PLIANT = process.env.PLIANT_URL ?? "http://127.0.0.1:8080";

const products: Record<string, Record<string, string>> = {
  kettle: { price: "39 EUR", weight_g: "900 g", warranty: "2 years", lead_days: "3 days" },
  toaster: { price: "55 EUR", weight_g: "1400 g", warranty: "3 years", lead_days: "8 days" },
};

interface Suggestion {
  action: "answer" | "clarify" | "ask_slot" | "hand_off";
  candidates: { relation: string; label: string; confidence: number; examples: string[] }[];
  version: number;
}

async function post<Result>(path: string, body: unknown): Promise<Result> {
  const headers: Record<string, string> = { "Content-Type": "application/json" };
  if (process.env.PLIANT_TOKEN) headers.Authorization = `Bearer ${process.env.PLIANT_TOKEN}`;
  const response = await fetch(PLIANT + path, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
  return (await response.json()) as Result;
}

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

async function readLine(prompt?: string): Promise<string | undefined> {
  if (prompt) console.log(prompt);
  return (await lines.next()).value?.trim();
}

async function converse(text: string): Promise<void> {
  const entity = Object.keys(products).find((name) => text.toLowerCase().includes(name));
  if (!entity) return console.log("Which product do you mean? Please ask again with its name.");
  const relations = Object.keys(products[entity]);
  const { action, candidates, version } = await post<Suggestion>("/v1/suggest", { text, entity, relations });

  const dialogue = randomUUID();
  const turns: object[] = [];
  let relation = action === "answer" ? candidates[0].relation : undefined;
  let userInput: object = { text };
  if (!relation) {
    const options = candidates.slice(0, action === "clarify" ? 3 : undefined);
    const menu = options.map((option, n) => `(${n + 1}) ${option.label}`).join(" ");
    const picked = await readLine(`Which do you mean? ${menu}`);
    const chosen = options.findIndex((option, n) => [`${n + 1}`, option.label].includes(picked ?? ""));
    turns.push({ ...userInput, action: "clarify", options: options.map(({ relation }) => ({ relation })) });
    [relation, userInput] = [options[chosen]?.relation, { chosen }];
  }
  turns.push({ ...userInput, action: relation ? "answer" : "hand_off", relation });
  await post("/v1/turns", turns.map((turn, n) => ({ dialogue, turn: n, entity, version, ...turn })));

  if (!relation) return console.log("I'll pass you to a person.");
  const thumb = await readLine(`${products[entity][relation]}. Did that help?`);
  if (thumb === "yes" || thumb === "no") await post("/v1/feedback", { dialogue, success: thumb === "yes" });
}

for (let text = await readLine(); text !== undefined; text = await readLine()) await converse(text);
