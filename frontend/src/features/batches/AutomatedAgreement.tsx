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
  faulty_passed: "Faulty traces that pass",
  faulty_stopped: "Faulty traces that fail",
  sound_passed: "Sound traces that pass",
  sound_stopped: "Sound traces that fail",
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
      title="Agreement between automated scores and readers"
      actions={data.judge && <span className="dim">Scores by {data.judge}</span>}
    >
      <DataTable
        rows={data.gates.map((gate) => ({ ...gate, id: gate.name }))}
        columns={{
          "Automated filter": ({ name }) => name,
          [CELLS.faulty_passed]: cell("faulty_passed"),
          [CELLS.faulty_stopped]: cell("faulty_stopped"),
          [CELLS.sound_passed]: cell("sound_passed"),
          [CELLS.sound_stopped]: cell("sound_stopped"),
          "Share of passing traces that are sound": ({ sound_passed: sound, faulty_passed: faulty }: Gate) =>
            sound + faulty ? percent(sound / (sound + faulty)) : "–",
          ...(data.judge && {
            "Share of all scored traces that pass": ({ dataset_share: share }: Gate) =>
              share === null ? "–" : percent(share),
          }),
        }}
      />
      <small className="dim">
        These are unweighted counts of this batch's traces. They leave out traces whose readers disagree on
        whether they are sound. If the traces were chosen by risk or by flags, the counts do not represent the
        whole dataset.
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
            "Model's score minus reader's": ({ bias }) => <Estimate of={bias} format={decimal} />,
          }}
        />
      )}
    </Section>
  );
}
