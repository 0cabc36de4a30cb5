/** DDx-TRACE's route and trajectory metrics, for each run and each of its cases. */

import type { Schemas } from "../../api/client";
import { count } from "../../domain/vocabulary";
import { DataTable, TextLink } from "../../ui/DataTable";
import { NewBatchButton } from "../batches/NewBatchPage";
import { Section } from "../layout/Page";
import type { Basis } from "./MedRCubeResults";

type Measured = Pick<Schemas["Case"], "metrics" | "judged">;

const METRICS = {
  S_dx: "The diagnosis's score",
  S_loc: "The location's score",
  S_ddx: "The differential's score",
  S_ER: "Essential examinations obtained",
  B_opt: "Share of obtained examinations that were optional (lower is better)",
  B_inv: "Invalid requests (lower is better)",
  S_order: "Pairs requested in the preferred order",
  S_traj: "The leading diagnosis's score over the turns",
  S_conf: "Final probability of acceptable diagnoses minus that of the others",
  Brier_top1: "Squared error of its final confidence (lower is better)",
};

const decimal = (value?: number | null): string => (value == null ? "–" : value.toFixed(2).replace("-", "−"));

function Value({ of, name }: { of?: Measured | null; name: string }) {
  const [own, judged] = [decimal(of?.metrics[name]), decimal(of?.judged[name])];
  return (
    <>
      {own} {own !== judged && <small className="dim">judge {judged}</small>}
    </>
  );
}

export function DdxTraceResults({ runs, basis }: { runs: Schemas["Run"][]; basis: Basis }) {
  return (
    <>
      <DataTable
        rows={Object.entries(METRICS).map(([id, about]) => ({ id, about }))}
        columns={{
          Metric: ({ id }) => id,
          "Mean of the cases where it is defined": ({ about }) => <span className="dim">{about}</span>,
          ...Object.fromEntries(
            runs.map(({ name, ddx }) => [
              ` ${name}`,
              ({ id }: { id: string }) => <Value of={ddx} name={id} />,
            ]),
          ),
        }}
      />
      {runs.map(
        ({ name, ddx }) =>
          ddx && (
            <Section
              key={name}
              title={`${name}, ${count(ddx.cases.length, "case")}${basis === "readers" ? " seen by readers" : ""}`}
              actions={<NewBatchButton label="Have readers judge it" filter={{ dataset: ddx.turns }} />}
            >
              {ddx.cases.length > 0 && (
                <div className="run-cases">
                  <DataTable
                    rows={ddx.cases}
                    columns={{
                      Case: ({ id, record }) => <TextLink path={`/traces/${record}`}>{id}</TextLink>,
                      ...Object.fromEntries(
                        Object.keys(METRICS).map((metric) => [
                          metric,
                          (one: Measured) => <Value of={one} name={metric} />,
                        ]),
                      ),
                    }}
                  />
                </div>
              )}
            </Section>
          ),
      )}
    </>
  );
}
