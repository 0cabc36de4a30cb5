import { Fragment, type ReactNode } from "react";
import { KeyButton } from "../keymap/KeyButton";
import { useSelector } from "../ui/useStore";
import { toolsFor } from "./tools";
import type { Action, ControlProps, Tool } from "./tools/tool";
import type { ViewerStore } from "./ViewerStore";
import "./toolbar.css";

interface Props extends ControlProps {
  isImageSet?: boolean;
  /** The page's own buttons, shown at the right. */
  end?: ReactNode;
}

export function Toolbar({ isImageSet = false, end, ...controls }: Props) {
  const section = (name: Tool["section"]) =>
    toolsFor(isImageSet).map(
      ({ section = "display", actions = [], Controls }, at) =>
        section === name && (
          // biome-ignore lint/suspicious/noArrayIndexKey: the table of tools is constant
          <Fragment key={at}>
            {actions.map((action) => (
              <ActionButton key={action.label} view={controls.view} action={action} />
            ))}
            {Controls && <Controls {...controls} />}
          </Fragment>
        ),
    );
  return (
    <div className="toolbar" role="toolbar" aria-label="Viewer">
      {section("window")}
      {!isImageSet && <hr />}
      {section("measure")}
      {!isImageSet && <hr />}
      {section("display")}
      <span className="spacer dim image-hint">
        {isImageSet && "Drag to change contrast, Shift-drag to pan"}
      </span>
      {end}
      {section("end")}
    </div>
  );
}

function ActionButton({ view, action }: { view: ViewerStore; action: Action }) {
  const { button, icon } = action;
  const text = useSelector(view, () => (typeof button === "function" ? button(view) : button));
  const pressed = useSelector(view, () => action.pressed?.(view));
  if (!text && !icon) return null;
  return (
    <KeyButton command={action} pressed={pressed} onClick={() => action.run(view)}>
      {icon}
      {text}
    </KeyButton>
  );
}
