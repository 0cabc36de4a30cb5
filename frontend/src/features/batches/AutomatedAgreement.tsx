import { api, byId, call, type Schemas } from "../../api/client";
import { number, percent, stageName } from "../../domain/vocabulary";
import { DataTable } from "../../ui/DataTable";
import { ErrorAlert } from "../../ui/Loaded";
import { Section } from "../layout/Page";
import { decimal, Estimate } from "./Estimate";
import { TraceCountLink } from "./TraceCountLink";
import { useStatistics } from "./useStatistics";

type Gate = Schemas["Gate"];

const CELLS = {
  faulty_passed: "Faulty traces let through",
  faulty_stopped: "Faulty traces stopped",
  sound_passed: "Sound traces let through",
  sound_stopped: "Sound traces stopped",
};

const cell = (name: keyof typeof CELLS) => (gate: Gate) => (
  <TraceCountLink
    tag={`filter:${name}:${gate.name}`}
    about={`${CELLS[name]}: ${gate.name}`}
    count={gate[name]}
  />
);

export function AutomatedAgreement({ batch }: { batch: Schemas["BatchDetail"] }) {
  const query = useStatistics(batch, "machines", () =>
    call(() => api.GET("/api/v1/batches/{id}/machines/", byId(batch.id))),
  );
  const { data } = query;
  if (!data?.gates.length) return <ErrorAlert error={query.error} />;
  return (
    <Section
      title="Machines against readers"
      actions={data.judge && <span className="dim">Scores by {data.judge}</span>}
    >
      <DataTable
        rows={data.gates.map((gate) => ({ ...gate, id: gate.name }))}
        columns={{
          "Let a trace through with": ({ name }) => name,
          [CELLS.faulty_passed]: cell("faulty_passed"),
          [CELLS.faulty_stopped]: cell("faulty_stopped"),
          [CELLS.sound_passed]: cell("sound_passed"),
          [CELLS.sound_stopped]: cell("sound_stopped"),
          "Sound, of those let through": ({ sound_passed: sound, faulty_passed: faulty }: Gate) =>
            sound + faulty ? percent(sound / (sound + faulty)) : "–",
          ...(data.judge && {
            "Let through, of all scored traces": ({ dataset_share: share }: Gate) =>
              share === null ? "–" : percent(share),
          }),
        }}
      />
      <small className="dim">
        The counts are of this batch's traces, unweighted, and leave out those whose readers differ on whether
        they are sound. If the traces were chosen by risk or by flags, they say little of the dataset.
      </small>
      {data.criteria.length > 0 && (
        <DataTable
          rows={data.criteria.map((row) => ({ ...row, id: row.name }))}
          columns={{
            Criterion: ({ name }) => stageName(name),
            "Reviews compared": ({ pairs }) => (
              <TraceCountLink
                tag="scored"
                about={`Scored by the model and in ${number(pairs)} of the reviews`}
                count={pairs}
              />
            ),
            "Same score": ({ exact }) => <Estimate of={exact} format={percent} />,
            "Quadratic kappa": ({ kappa }) => <Estimate of={kappa} format={decimal} />,
            "Model less reader": ({ bias }) => <Estimate of={bias} format={decimal} />,
          }}
        />
      )}
    </Section>
  );
}
