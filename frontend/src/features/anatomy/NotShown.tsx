import { askedFor, boxAround, type Link, regionsOf, WINDOWS } from "../../domain/anatomy";
import { useSelector } from "../../ui/useStore";
import { useAnatomy } from "../../viewer/useAnatomy";
import type { ViewerStore } from "../../viewer/ViewerStore";

const list = new Intl.ListFormat("en-GB", { type: "disjunction" });

/** A quiet note on what the reader has confirmed without having had it on screen in a window that suits it. */
export function NotShown({ view, links }: { view: ViewerStore; links: readonly Link[] }) {
  const { anatomy } = useAnatomy(view);
  const words = useSelector(view.coverage, () => {
    const unseen = links.filter((link) => {
      const regions = regionsOf(link, anatomy);
      return !view.coverage.hasShown(link.window, regions.length ? boxAround(regions) : undefined);
    });
    const byWindow = Object.entries(WINDOWS).flatMap(([name, window]) => {
      const own = new Set(
        unseen.filter((link) => link.window === name).map((link) => `the ${askedFor(link)}`),
      );
      return own.size ? `${list.format(own)} in the ${window} window` : [];
    });
    return byWindow.join(", or ");
  });
  if (!words || view.scan?.unit !== "HU") return null;
  return <p className="not-shown">You have not yet seen {words}.</p>;
}
