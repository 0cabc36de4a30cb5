import { useSelector } from "../../ui/useStore";
import { ToolbarSelect } from "../ToolbarSelect";
import { type ControlProps, nextOf, type Tool } from "./tool";

const SLAB_MILLIMETRES = [5, 10, 15, 20, 30, 50];

/** Maximum and minimum intensity projections through a slab. */
export const projection: Tool = {
  actions: [
    {
      label: "MIP, MinIP or single slices",
      keys: ["T"],
      button: (view) => (view.state.projection === "minip" ? "MinIP" : "MIP"),
      run: (view) =>
        view.set({ projection: nextOf(["slice", "mip", "minip"] as const, view.state.projection) }),
      pressed: (view) => view.state.projection !== "slice",
    },
  ],
  Controls: SlabThickness,
};

function SlabThickness({ view }: ControlProps) {
  const slab = useSelector(view, (state) => (state.projection === "slice" ? null : state.slab));
  if (slab === null) return null;
  return (
    <ToolbarSelect label="Slab thickness" value={slab} onChange={(slab) => view.set({ slab })}>
      {SLAB_MILLIMETRES.map((millimetres) => (
        <option key={millimetres} value={millimetres}>
          {millimetres} mm
        </option>
      ))}
    </ToolbarSelect>
  );
}
