import { ApiError, api, byId, call, pause, type Schemas } from "../api/client";
import type { Anatomy } from "../domain/anatomy";
import type { RegionMap } from "../domain/regionMap";
import { Store } from "../domain/store";

interface State {
  /** Null until it has arrived, and if the server cannot find any. */
  anatomy: Anatomy | null;
  candidateMap: RegionMap | null;
  settled: boolean;
}

const NOTHING: State = { anatomy: null, candidateMap: null, settled: false };

/** One scan's regions and their map. */
export class VolumeAnatomy extends Store<State> {
  private described: Schemas["Anatomy"] | null = null;
  private loading: object | null = null;

  constructor(private readonly scanId: number) {
    super(NOTHING);
  }

  /** Regions of any other `content` would outline the wrong picture, so they are not taken. */
  async load(content: string): Promise<void> {
    if (this.loading) return;
    const loading = {};
    this.loading = loading;
    for (let wait = 250; this.loading === loading; wait = Math.min(1.3 * wait, 10_000)) {
      const answer = await call(() => api.GET("/api/v1/scans/{id}/regions/", byId(this.scanId))).catch(
        (error: ApiError) => error,
      );
      const found = answer instanceof ApiError || !("regions" in answer) ? null : answer;
      const map = found?.regions.length
        ? await this.fetchMap(found, "regions")
        : found && { ...found, slices: [] };
      if (this.loading !== loading) return;
      if (found && map) {
        this.described = found;
        return this.set({ anatomy: found.content === content ? { ...found, map } : null, settled: true });
      }
      if (answer instanceof ApiError && !answer.transient) return this.set({ settled: true });
      await pause(wait);
    }
  }

  /** Few readers ask for candidates, so their map is fetched only then. */
  async loadCandidates(): Promise<void> {
    const { described } = this;
    const candidateMap =
      described && !this.state.candidateMap && (await this.fetchMap(described, "candidates"));
    if (candidateMap && described === this.described) this.set({ candidateMap });
  }

  release(): void {
    this.loading = this.described = null;
    this.set(NOTHING);
  }

  private async fetchMap(described: Schemas["Anatomy"], part: string): Promise<RegionMap | null> {
    const { width, height, count } = described.grids.axial;
    const bytes = await fetch(`/api/v1/scans/${this.scanId}/maps/${described.version}/${part}`)
      .then(({ body }) => new Response(body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer())
      .catch(() => null);
    if (bytes?.byteLength !== width * height * count) return null;
    const slices = Array.from(
      { length: count },
      (_, at) => new Uint8Array(bytes, at * width * height, width * height),
    );
    return { ...described, slices };
  }
}
