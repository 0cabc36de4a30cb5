import { BINDINGS, type Binding, CHOICE_KEYS, type Command, KEYMAP, written } from "./keymap";

type Row = readonly [label: string, keys: readonly string[]];

const REASON_ROWS: Row[] = [
  ["Give a reason and go on", [`${CHOICE_KEYS[0]} … ${CHOICE_KEYS.at(-2)}`, `${CHOICE_KEYS.at(-1)}`]],
  ["Give a reason and add another", [`Shift+${CHOICE_KEYS[0]} …`]],
];

/** The commands of other groups that work on a list of findings too. */
const ON_A_LIST: Command[] = [
  "nextStage",
  "previousStage",
  "textDown",
  "textUp",
  "pin",
  "comment",
  "undo",
  "redo",
  "leave",
  "submit",
  "guidelines",
  "help",
];

interface Props {
  step: "Findings" | "Review";
  viewer: readonly Omit<Binding, "group">[];
  mouse: readonly Row[];
}

const rowsOf = (wanted: Binding["group"]): Row[] =>
  BINDINGS.flatMap(([command, { group, label, keys }]) =>
    group === wanted ? [[label, keys] as const, ...(command === "reject" ? REASON_ROWS : [])] : [],
  );

export function KeyHelp({ step, viewer, mouse }: Props) {
  const groups = {
    [step]: rowsOf(step),
    Viewer: viewer.map(({ label, keys }): Row => [label, keys]),
    ...(step === "Review"
      ? { Traces: rowsOf("Traces") }
      : { "The list": ON_A_LIST.map((command): Row => [KEYMAP[command].label, KEYMAP[command].keys]) }),
    "Mouse and trackpad": mouse,
  };
  return (
    <div className="key-help">
      {Object.entries(groups).map(([group, rows]) => (
        <section key={group}>
          <h3>{group}</h3>
          {rows.map(([label, keys]) => (
            <p key={label}>
              <span>{label}</span>
              {keys.map((key) => (
                <kbd key={key}>{written(key)}</kbd>
              ))}
            </p>
          ))}
        </section>
      ))}
    </div>
  );
}
