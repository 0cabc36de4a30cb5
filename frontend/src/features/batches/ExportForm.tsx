import { MultiSelect, NativeSelect, Radio, SimpleGrid } from "@mantine/core";
import { useState } from "react";
import type { Schemas } from "../../api/client";
import { codesOf } from "../../domain/vocabulary";
import { Form } from "../../ui/Form";
import { FORMATS, type Format } from "./exportFormats";
import { useBatches } from "./fields";
import { PublicationFields, publication } from "./PublicationFields";

export type Wanted = Omit<Schemas["NewExportRequest"], "batch">;

export function ExportForm({
  batch,
  create,
}: {
  batch: Schemas["BatchDetail"];
  create(wanted: Wanted): Promise<unknown>;
}) {
  const [format, setFormat] = useState<Format>(batch.runs ? "preference" : "bundle");
  const [chosen, setChosen] = useState<string[]>([]);
  const others = useBatches().filter(
    ({ id, dataset, practice }) => id !== batch.id && dataset === batch.dataset && !practice,
  );
  const combines = FORMATS[format].combinesBatches && others.length > 0;
  const also = combines ? chosen.map(Number) : [];
  const [order, setOrder] = useState<number[]>([]);
  const combined = [batch, ...others.filter(({ id }) => also.includes(id))];
  // The last batch has no other left to win over.
  const places = combined.length - 1;
  const winners = order.flatMap((id) => combined.filter((one) => one.id === id)).slice(0, places);
  const choice = ({ id, name }: Schemas["Batch"]) => ({ value: String(id), label: name });
  return (
    <Form
      action="Export"
      onSubmit={(field) =>
        create({
          format,
          also,
          prefer: winners.map(({ id }) => id),
          ...publication(field),
        })
      }
    >
      <Radio.Group aria-label="Format" value={format} onChange={(value) => setFormat(value as Format)}>
        <SimpleGrid cols={2}>
          {codesOf(FORMATS)
            .filter((code) => !FORMATS[code].wholeDataset)
            .filter((code) => !(batch.runs && FORMATS[code].needsTraces))
            .filter((code) => batch.read !== "traces" || !FORMATS[code].needsFindings)
            .map((code) => (
              <Radio
                key={code}
                value={code}
                label={FORMATS[code].name}
                description={FORMATS[code].description}
              />
            ))}
        </SimpleGrid>
      </Radio.Group>
      {FORMATS[format].isPublished && <PublicationFields dataset={batch.dataset} />}
      {combines && (
        <MultiSelect
          label="Combine with"
          data={others.map(choice)}
          value={chosen}
          onChange={setChosen}
          hidePickedOptions
        />
      )}
      {places > 0 && (
        <SimpleGrid cols={Math.min(places, 2)} style={{ alignItems: "end" }}>
          {Array.from({ length: Math.min(places, winners.length + 1) }, (_, at) => {
            const before = winners.slice(0, at);
            const label = at
              ? `If the trace has no outcome in ${before.map(({ name }) => name).join(" or ")}`
              : "If the batches disagree on a trace";
            return (
              <NativeSelect
                key={label}
                label={label}
                value={winners[at]?.id ?? ""}
                onChange={({ target: { value } }) =>
                  setOrder([...before.map(({ id }) => id), ...(value ? [Number(value)] : [])])
                }
                data={[
                  { value: "", label: "Stop the export and tell me" },
                  ...combined
                    .filter((one) => !before.includes(one))
                    .map((one) => ({
                      ...choice(one),
                      label: `${one.name} wins`,
                    })),
                ]}
              />
            );
          })}
        </SimpleGrid>
      )}
    </Form>
  );
}
