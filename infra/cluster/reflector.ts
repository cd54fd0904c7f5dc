/** Keeps a cache equal to the cluster: list, then watch. A watch that breaks goes on where it was, if that is safe. */
import { Cause, Clock, Duration, Effect, Latch, Option, Random, type Scope } from "effect"
import { hasSameHistory } from "../../domain/kube/history.ts"
import type { KubeObject, Resource } from "../../domain/kube/meta.ts"
import type { Outage } from "../../domain/placement/cell_health.ts"
import { observeWatch } from "../../telemetry/mod.ts"
import { backoffMillis } from "../runtime/backoff.ts"
import { Timings, wholeSeconds } from "../runtime/timings.ts"
import { Allowance, growthOf, Overfull, weigh } from "./allowance.ts"
import { apiServersOf, ResumesWatches } from "./api_servers.ts"
import type { Cache } from "./cache.ts"
import type { ClusterClient, Page, Selection, WatchEvent } from "./client.ts"
import { type ClusterError, Malformed, Unreachable } from "./errors.ts"

const PAGE_SIZE = 500
/** Little of such a page is kept, and yet `last-applied-configuration` makes it as large as the objects. */
const METADATA_PAGE_SIZE = 100
/** Tried in turn when a page is too large. All but the densest of the largest objects fit the first. */
const SMALL_PAGE_SIZES = [16, 1]
/** So many short watches in a row that get no further mean an event that the server cannot send. Only a list gets past it. */
const STALLS_BEFORE_LISTING = 3

export interface Feed {
  /** Waits for the first complete list. */
  readonly synced: Effect.Effect<void>
  /** Set while the cache is not following the cluster. */
  outage(): Outage | undefined
}

class EndedEarly extends Unreachable {}

export const reflect = Effect.fnUntraced(function* <A extends KubeObject>(
  client: ClusterClient["Service"],
  resource: Resource<A>,
  selection: Selection,
  cache: Cache<A>,
): Effect.fn.Return<Feed, never, Scope.Scope> {
  const { shortestWatch, longestWatch, firstRelist, longestRelist, relistOverfull } = yield* Timings
  const [allowance, resumes] = [yield* Allowance, yield* ResumesWatches]
  const synced = yield* Latch.make()
  const heard = yield* observeWatch(resource.plural)
  let outage: Outage | undefined
  let failures = 0
  let stalls = 0
  /** The API servers that ran before the cache was listed. None: it must be listed again. */
  let listedUnder: ReadonlyArray<string> = []
  let cachedBytes = 0

  if (allowance) {
    cache.subscribe((object, before, gone) => {
      const added = growthOf(gone ? undefined : object, before)
      cachedBytes += added
      allowance.cached.add(added)
    })
  }

  /** Large objects can make a page too large to read. Without smaller ones, one tenant could blind the manager (G9). */
  const readPage = (limit: number, next: string | undefined): Effect.Effect<readonly [Page<A>, number], ClusterError> =>
    client.list(resource, { ...selection, limit, next }).pipe(
      Effect.map((page) => [page, limit] as const),
      Effect.catchTag("Malformed", (error) => {
        const smaller = SMALL_PAGE_SIZES.find((size) => size < limit)
        return smaller ? readPage(smaller, next) : error
      }),
    )

  const list = Effect.gen(function* () {
    const objects: Array<A> = []
    let listedBytes = 0
    yield* Effect.addFinalizer(() => Effect.sync(() => allowance?.listed.add(-listedBytes)))
    cache.beginList()
    let limit = resource.metadataOnly ? METADATA_PAGE_SIZE : PAGE_SIZE
    for (let next: string | undefined; ;) {
      const [page, fitted] = yield* readPage(limit, next)
      limit = fitted
      for (const item of page.items) {
        if (item instanceof Malformed) yield* Effect.logWarning(item.message)
        else if (!allowance) objects.push(item)
        else if (cache.keeps(item)) {
          const bytes = weigh(item)
          yield* allowance.listed.expectRoom(bytes)
          allowance.listed.add(bytes)
          listedBytes += bytes
          objects.push(item)
        }
      }
      next = page.next
      if (next !== undefined) continue
      // One that gives room back is always taken, or two caches could each wait for the other to shrink.
      if (allowance && listedBytes >= cachedBytes) yield* allowance.cached.expectRoom(listedBytes - cachedBytes)
      return cache.endList(objects, page.resourceVersion)
    }
  }).pipe(Effect.scoped)

  const mayResume = Effect.fnUntraced(function* (servers: ReadonlyArray<string>) {
    if (listedUnder.length === 0 || stalls >= STALLS_BEFORE_LISTING) return false
    // Of this kind, which may have a store of its own. With a label selector the server would search for a match.
    const { resourceVersion } = yield* client.list(resource, { ...selection, labelSelector: undefined, limit: 1 })
    return hasSameHistory({ servers: listedUnder, version: cache.newest }, { servers, version: resourceVersion })
  })

  const catchUp = Effect.gen(function* () {
    const servers = resumes ? yield* apiServersOf(client) : []
    if (yield* mayResume(servers)) return
    listedUnder = []
    yield* list
    listedUnder = servers
    stalls = 0
    yield* synced.open
  })

  const onEvent = (event: WatchEvent<A>): Effect.Effect<void> =>
    event._tag === "Malformed"
      ? Effect.logWarning(event.message)
      : Effect.sync(() => {
          heard()
          if (event._tag === "Opened") outage = undefined
          else if (event._tag === "Bookmark") cache.bookmark(event.resourceVersion)
          else cache.watched(event.object, event._tag === "Deleted")
        })

  const watch = Effect.gen(function* () {
    const seconds = yield* Random.nextIntBetween(wholeSeconds(shortestWatch), wholeSeconds(longestWatch))
    const started = yield* Clock.currentTimeMillis
    const lasted = Effect.map(Clock.currentTimeMillis, (now) => now - started)
    const resourceVersion = cache.position
    const noteEnd = (millis: number): void => {
      const wasShort = millis <= Duration.toMillis(longestRelist)
      // A load balancer that cuts idle connections must not run the backoff up.
      if (!wasShort) failures = 0
      // An outage that has not been cleared means that the watch never opened.
      stalls = wasShort && !outage && cache.position === resourceVersion ? stalls + 1 : 0
    }
    yield* client
      .watch(resource, { ...selection, resourceVersion, seconds }, (event) =>
        allowance ? Effect.andThen(onEvent(event), () => allowance.cached.expectRoom()) : onEvent(event),
      )
      .pipe(Effect.ensuring(Effect.map(lasted, noteEnd)))
    if ((yield* lasted) < (seconds - 2) * 1000)
      yield* new EndedEarly({ message: `The watch of ${resource.plural} ended early` })
    failures = 0
  })

  const recover = Effect.fnUntraced(function* (cause: Cause.Cause<ClusterError>) {
    const error = Option.getOrUndefined(Cause.findErrorOption(cause))
    if (error?._tag !== "Unreachable" && !(error?._tag === "Refused" && error.code !== 504)) listedUnder = []
    const detail = error?.message ?? Cause.pretty(cause)
    const isOrdinary = outage?.detail === detail || error?._tag === "Expired" || error instanceof EndedEarly
    const [denied, overfull] = [error?._tag === "Denied", error instanceof Overfull]
    // A cluster that was only too full has been answering until now.
    const since = outage?.overfull && !overfull ? undefined : outage?.since
    outage = { since: since ?? (yield* Clock.currentTimeMillis), denied, overfull, detail }
    yield* Effect.logWithLevel(!error ? "Error" : isOrdinary ? "Debug" : "Warn")(detail)
    yield* Effect.sleep(overfull ? relistOverfull : yield* backoffMillis(firstRelist, longestRelist, failures++))
  })

  yield* catchUp.pipe(
    Effect.andThen(Effect.forever(watch)),
    Effect.catchCause(recover),
    Effect.forever,
    Effect.forkScoped,
  )
  return { synced: synced.await, outage: () => outage }
})
