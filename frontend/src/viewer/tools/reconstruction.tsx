import { ToolbarSelect } from "../ToolbarSelect";
import { nextOf, type Tool } from "./tool";

/** Switches between the reconstructions of one examination, staying at the same place in the patient. */
export const reconstruction: Tool = {
  section: "end",
  actions: [
    {
      label: "Next reconstruction",
      keys: ["D"],
      run(view) {
        const ids = view.scan?.reconstructions.map(({ id }) => id) ?? [];
        const next = nextOf(ids, view.scan?.id);
        if (next) view.switchTo(next);
      },
    },
  ],
  Controls: ({ view, scan }) =>
    scan &&
    scan.reconstructions.length > 1 && (
      <ToolbarSelect label="Reconstruction" value={scan.id} onChange={(id) => view.switchTo(id)}>
        {scan.reconstructions.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </ToolbarSelect>
    ),
};
