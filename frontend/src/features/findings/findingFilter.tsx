import { NativeSelect } from "@mantine/core";
import { capitalised } from "../../domain/vocabulary";
import { useKnownFindings } from "./queries";

interface Props {
  value?: string;
  onChange(finding?: string): void;
}

export function FindingSelect({ value, onChange }: Props) {
  const { data: known = [] } = useKnownFindings();
  // The chosen one is offered even if the vocabulary lacks it, so that no filter is on unseen.
  const names = [...new Set([...known.map(({ name }) => name), value || []].flat())];
  const choices = names.map((name) => ({ value: name, label: capitalised(name) }));
  return (
    <NativeSelect
      aria-label="Finding"
      flex="1 1 180px"
      data={[
        { value: "", label: "Any finding, or none" },
        ...choices.sort((one, other) => one.label.localeCompare(other.label)),
      ]}
      value={value ?? ""}
      onChange={({ target }) => onChange(target.value || undefined)}
    />
  );
}
