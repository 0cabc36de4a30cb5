/** Asks the server what anatomy some texts and findings name. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call, type Schemas } from "../../api/client";
import type { Link, LinkedSentence } from "../../domain/anatomy";
import { inUnitsOf } from "../../domain/codePoints";

const MOST_TEXTS = 100;
const MOST_CHARACTERS = 200_000;
const KEPT = { staleTime: Number.POSITIVE_INFINITY, gcTime: 30_000, placeholderData: keepPreviousData };

/** By text, so that a text which has since changed has no links until its own arrive. */
export function useTextLinks(
  texts: readonly string[],
  enabled: boolean,
): Map<string, LinkedSentence[]> | undefined {
  let left = MOST_CHARACTERS;
  const asked = texts.slice(0, MOST_TEXTS).filter((text) => {
    left -= text.length;
    return left >= 0;
  });
  return useQuery({
    ...KEPT,
    enabled,
    queryKey: ["text links", enabled && asked],
    async queryFn() {
      const answer = await call(() => api.POST("/api/v1/anatomy-links/", { body: { texts: asked } }));
      return new Map(
        asked.map((text, at) => {
          const inUnits = inUnitsOf(text);
          const own = answer.texts[at]?.map((one) =>
            inUnits({ ...one, links: one.links.map(inUnits), sizes: one.sizes.map(inUnits) }),
          );
          return [text, own ?? []];
        }),
      );
    },
  }).data;
}

type Finding = Schemas["PlacedFindingRequest"];

export function useFindingLinks(findings: readonly Finding[]): (finding: Finding) => Link | null {
  const { data } = useQuery({
    ...KEPT,
    queryKey: ["finding links", findings],
    async queryFn() {
      const answer = await call(() =>
        api.POST("/api/v1/anatomy-links/", { body: { findings: [...findings] } }),
      );
      return new Map(findings.map((one, at) => [JSON.stringify(one), answer.findings[at]]));
    },
  });
  return (finding) => data?.get(JSON.stringify(finding)) ?? null;
}
