// The views in which an operator labels other people's questions: the review queue and spot checks.
import { call } from "./api.js";
import { button, card, faint, field, form, html, notify, percent, row, table } from "./dom.js";

/** Lists what a question may mean, and takes a reading or else the right answer. */
export function readingPicker(readings, pick, answer) {
  const columns = {
    Reading: ({ label }) => label,
    Answer: (reading) => reading.answer,
    Likelihood: ({ probability }) => percent(probability),
    "": (reading) => button("This one", () => pick(reading)),
  };
  return html(
    "div",
    { class: "readings" },
    table(readings, columns, "The bot has no reading to offer."),
    form(({ value }) => answer(value), field("The right answer, as A | B", { required: "" }), html("button", {}, "Teach answer")),
  );
}

export async function review() {
  const cards = (await call("review")).map(({ group, dialogues, guesses, questions: [first, ...others], after, readings }) => {
    async function decide(label) {
      const { text, is_matched, left } = await call("review", { group, ...label });
      notify(is_matched ? text : `${text} None of the likeliest readings gives that answer. The worker will search further.`);
      if (left) shown.parentElement.replaceChildren(...[await review()].flat());
      else shown.remove();
    }
    const shown = card(
      `Unresolved: ${dialogues}`,
      after && faint(`Asked after: ${after}`),
      html("ul", {}, html("li", {}, html("strong", {}, first)), others.map((question) => html("li", {}, question))),
      readingPicker(readings, ({ reading }) => decide({ reading }), (answer) => decide({ answer })),
      form(
        ({ value }) => decide({ relation: value }),
        faint("Or all of them ask for:"),
        guesses.map((relation) => button(relation, () => decide({ relation }))),
        field("Another relation", { required: "" }),
        html("button", {}, "Label"),
        button("Dismiss", () => decide({ relation: null })),
      ),
    );
    return shown;
  });
  if (!cards.length) return card("Review", faint("No question is unresolved."));
  return [faint("The groups whose label would help most come first. Readings and answers are about the question in bold."), ...cards];
}

export async function checks() {
  const verdict = ({ dialogue }) => {
    async function judge(right) {
      await call("spot-checks", { dialogue, right });
      buttons.replaceChildren(faint(right ? "Right" : "Wrong, and sent to Review"));
    }
    const buttons = row(button("Right", () => judge(true)), button("Wrong", () => judge(false)));
    return buttons;
  };
  const columns = {
    Question: ({ question, after }) => [question, after && faint(`after: ${after}`)],
    "The bot understood": ({ understood }) => understood,
    "It answered": ({ answer }) => answer,
    "": verdict,
  };
  return card(
    "Spot checks",
    faint("These answers are drawn at random. Judge all of them, so that the scores can correct for biased ratings."),
    table(await call("spot-checks"), columns, "No answer awaits a check."),
  );
}
