/** Reads a template's sources for the controllers that decide on them. */
import { Cache, Duration, Effect, Exit } from "effect"
import type { Workload } from "../../domain/api/workload.ts"
import type { Reference } from "../../domain/sources/references.ts"
import type { SourceLookup } from "../../domain/sources/resolution.ts"
import type { ClusterError } from "../cluster/errors.ts"
import { Timings } from "../runtime/timings.ts"
import { PARALLEL_READS } from "./observe.ts"
import { SourceReader } from "./source_reader.ts"

/** A source that is absent or forbidden is a finding. Any other failure is an error. */
export const lookUpSources = Effect.fnUntraced(function* <R extends Reference>(
  namespace: string,
  references: ReadonlyArray<R>,
  how: "describe" | "describeFresh",
): Effect.fn.Return<ReadonlyArray<readonly [R, SourceLookup]>, ClusterError, SourceReader> {
  const reader = yield* SourceReader
  const read = (reference: R) =>
    reader[how]({ namespace, kind: reference.kind, name: reference.name }).pipe(
      Effect.map((facts): SourceLookup => facts ?? "NotFound"),
      Effect.catchTag("Denied", () => Effect.succeed<SourceLookup>("Unauthorized")),
      Effect.map((lookup) => [reference, lookup] as const),
    )
  return yield* Effect.forEach(references, read, { concurrency: PARALLEL_READS })
})

/** More than the resolver's workers can be busy with. */
const SHARED_LOOKUPS = 64

/**
 * One fresh look-up for all the deployments that a Workload gets at once. It begins after this version of the Workload
 * was seen, and so after any template in it was saved (G2).
 */
export const makeSharedLookUp = Effect.gen(function* () {
  const { sharedLookUpLife } = yield* Timings
  const lookups = yield* Cache.makeWith(
    (key: { readonly namespace: string; readonly version: string; readonly references: ReadonlyArray<Reference> }) =>
      lookUpSources(key.namespace, key.references, "describeFresh"),
    { capacity: SHARED_LOOKUPS, timeToLive: (exit) => (Exit.isSuccess(exit) ? sharedLookUpLife : Duration.zero) },
  )
  return ({ metadata: { namespace, uid, resourceVersion } }: Workload, references: ReadonlyArray<Reference>) =>
    Cache.get(lookups, { namespace, version: `${uid}/${resourceVersion}`, references })
})
