/** Keeps asking a destination whether it is there, and judges its health. */
import { Clock, Duration, Effect, Latch, type Scope } from "effect"
import { type CellHealth, cellHealth, type Heartbeat, type Outage } from "../../domain/placement/cell_health.ts"
import type { ClusterClient } from "../cluster/client.ts"
import { type ClusterError, Unreachable } from "../cluster/errors.ts"
import type { Feed } from "../cluster/reflector.ts"
import { Timings } from "../runtime/timings.ts"

/** For a destination's caches. After a broken watch each begins with a list, so only the probe tries one that is down. */
export function whileAnswering(
  client: ClusterClient["Service"],
  answering: Latch.Latch,
  silent: Latch.Latch,
): ClusterClient["Service"] {
  // A list that was lost as the destination fell silent would keep it unused until the list's own deadline.
  const givenUp = silent.whenOpen(Effect.suspend(() => new Unreachable({ message: "Its probes get no answer" })))
  return {
    ...client,
    list: (resource, options) => answering.whenOpen(Effect.raceFirst(client.list(resource, options), givenUp)),
  }
}

/** Probes go to different clusters, so they need no spreading, and one waking for many takes far less CPU. */
function untilTick(from: number, interval: Duration.Duration, tick: Duration.Duration, now: number): Duration.Duration {
  const due = from + Duration.toMillis(interval)
  return Duration.millis(Math.max(0, due - (due % Duration.toMillis(Duration.min(tick, interval))) - now))
}

export const keepProbing = Effect.fnUntraced(function* (options: {
  readonly subject: "cell" | "hub"
  readonly feeds: ReadonlyArray<Feed>
  /** Kept open while `ask` succeeds. */
  readonly answering?: Latch.Latch
  /** Kept open from the second failure of `ask` in a row. A single one may be a long list's own doing. */
  readonly silent?: Latch.Latch
  /** Asked before `ask` the first time, and after an outage. */
  readonly knock?: Effect.Effect<unknown, ClusterError>
  readonly ask: (afresh: boolean) => Effect.Effect<unknown, ClusterError>
  readonly heartbeat: (now: number) => Heartbeat | undefined
  readonly afterEach: (health: CellHealth, before: CellHealth) => Effect.Effect<void>
}): Effect.fn.Return<void, never, Scope.Scope> {
  const { subject, feeds, answering = yield* Latch.make(), knock = Effect.void } = options
  const timings = yield* Timings
  let health: CellHealth = { _tag: "Connecting" }
  let outage: Outage | undefined
  let connected = false
  let unanswered = 0

  const within = <A>(duration: Duration.Duration, request: Effect.Effect<A, ClusterError>) =>
    Effect.timeoutOrElse(request, {
      duration,
      orElse: () => Effect.fail(new Unreachable({ message: `The ${subject} did not answer a probe in time` })),
    })

  const ask = Effect.gen(function* () {
    const afresh = !connected || outage !== undefined
    unanswered++
    // A knock that was lost just before the return must not keep the next one waiting.
    if (afresh) yield* within(timings.longestProbe, knock)
    yield* options.ask(afresh)
    unanswered = 0
    options.silent?.closeUnsafe()
    yield* answering.open
    for (const feed of feeds) yield* feed.synced
    connected = true
    outage = undefined
  })

  /** Gives the pause before the next. */
  const probe = Effect.gen(function* () {
    const started = yield* Clock.currentTimeMillis
    yield* Effect.catch(within(timings.probeDeadline, ask), ({ _tag, message }) =>
      Effect.sync(() => {
        outage = { since: outage?.since ?? started, denied: _tag === "Denied", detail: message }
        if (unanswered > 0) answering.closeUnsafe()
        if (unanswered > 1) options.silent?.openUnsafe()
      }),
    )
    const [before, now] = [health, yield* Clock.currentTimeMillis]
    // While there is no answer the caches do not try, and what they last met may be out of date.
    const own = feeds.map((feed) => feed.outage())
    const outages = unanswered > 0 ? [outage, ...own] : [...own, outage]
    health = cellHealth({ before, connected, outages, heartbeat: options.heartbeat(now), timings, now })
    yield* options.afterEach(health, before)
    const pause = (from: number, interval: Duration.Duration) => untilTick(from, interval, timings.probeUnhealthy, now)
    if (health._tag === "Healthy" && !outages.some(Boolean)) return pause(now, timings.probeHealthy)
    if (unanswered === 0 || health._tag !== "Unreachable") return timings.probeUnhealthy
    const doubled = Duration.toMillis(timings.probeUnhealthy) * 2 ** (unanswered - 1)
    return pause(started, Duration.min(Duration.millis(doubled), timings.longestProbe))
  })

  yield* probe.pipe(
    Effect.catchDefect((defect) =>
      Effect.as(Effect.logError(`Cannot probe the ${subject}`, defect), timings.probeUnhealthy),
    ),
    Effect.flatMap(Effect.sleep),
    Effect.forever,
    Effect.forkScoped,
  )
})
