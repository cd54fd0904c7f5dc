/** From 100 Workloads to 1,000: the cost of each, memory, a shared rotation, and what another tenant feels. */
import { Console, Effect, Fiber, Record, Schedule } from "effect"
import { BURST } from "./compare.ts"
import { countWrites, outstanding, round, sum, totalOf, untilIdle, usage } from "./meters.ts"
import { type Rig, startRig } from "./rig.ts"
import { namesFor } from "./work.ts"

const LARGE = 1000
const SHARED = "shared"
/** How many times the other tenant comes, evenly spread over a burst. */
const VISITS = 3

/** Another tenant's Workload: when it was asked for, and how long it took to deliver. */
interface Visit {
  readonly at: number
  readonly millis: number
}

const share = (part: number, whole: number): number => Math.ceil((part / whole) * 1000) / 1000

const cpuOf = ({ fleet }: Rig, prefix: "manager" | "apiserver") =>
  Record.map(usage(fleet, prefix), ({ cpuSeconds }) => cpuSeconds)

/** A new tenant makes all its Workloads at once. CPU and writes are counted until the last report has landed. */
const burst = Effect.fnUntraced(function* (
  rig: Rig,
  name: string,
  count: number,
  meanwhile: Effect.Effect<ReadonlyArray<Visit>, { readonly message: string }>,
) {
  yield* Console.error(`${name}: ${count} Workloads at once`)
  const tenant = yield* rig.tenant(name, SHARED)
  const writes = yield* countWrites(rig.clusters, count)
  const cpu = () => ({ ...cpuOf(rig, "manager"), ...cpuOf(rig, "apiserver") })
  const before = cpu()
  const start = performance.now()
  const visits = yield* Effect.forkChild(meanwhile)
  const { delivered, ready = Number.NaN } = yield* tenant.deliver(namesFor("web", count))
  const neighbourMillis = (yield* Fiber.join(visits))
    .filter(({ at }) => at < start + delivered)
    .map(({ millis }) => millis)
  yield* untilIdle(rig.fleet)
  const cpuMillisEach = Record.map(cpu(), (seconds, key) => round(((seconds - (before[key] ?? 0)) * 1000) / count))
  const figures = {
    count,
    deliveredMillisEach: round(delivered / count),
    readyMillisEach: round(ready / count),
    managersCpuMillisEach: round(
      sum(Object.values(Record.filter(cpuMillisEach, (_, key) => key.startsWith("manager")))),
    ),
    cpuMillisEach,
    writesEach: Record.map(yield* writes, totalOf),
    neighbourMillis,
    neighbourShare: neighbourMillis.length > 0 ? share(Math.max(...neighbourMillis), delivered) : Number.NaN,
  }
  return { tenant, figures }
}, Effect.timeout("30 minutes"))

/** The backlog is the first pass over every object. It is timed to the last look that found it unfinished. */
const restart = Effect.fnUntraced(function* (
  { fleet }: Rig,
  visit: Effect.Effect<Visit, { readonly message: string }>,
) {
  yield* Console.error("A restart")
  const stopped = performance.now()
  yield* fleet.process("manager").restart
  const started = performance.now()
  const neighbourMillis = (yield* visit).millis
  let backlogMillis = 0
  yield* Effect.suspend(() => {
    const askedAt = performance.now()
    return Effect.tap(outstanding(fleet.manager("manager").metricsUrl), (count) =>
      Effect.sync(() => count > 0 && (backlogMillis = round(askedAt - started))),
    )
  }).pipe(Effect.repeat({ while: (count) => count > 0, schedule: Schedule.spaced(1000) }))
  yield* untilIdle(fleet)
  return {
    untilReadyMillis: round(started - stopped),
    backlogMillis,
    neighbourMillis,
    neighbourShare: share(neighbourMillis, backlogMillis),
    manager: usage(fleet, "manager")["manager"],
  }
})

export const growth = Effect.gen(function* () {
  const rig = yield* startRig("direct")
  const neighbour = yield* rig.tenant("neighbour")
  let visited = 0
  const visit = Effect.gen(function* () {
    const at = performance.now()
    return { at, millis: round((yield* neighbour.deliver([`web-${visited++}`])).delivered) }
  })
  const visitsDuring = (millis: number) =>
    Effect.forEach(
      Array.from({ length: VISITS }, (_, index) => ((index + 0.5) * millis) / VISITS),
      (delay) => Effect.delay(visit, delay),
      { concurrency: VISITS },
    )

  const warmUp = yield* burst(rig, "warm-up", BURST / 2, Effect.replicateEffect(visit, 1))
  yield* warmUp.tenant.leave
  const small = yield* burst(rig, "small", BURST, visitsDuring(warmUp.figures.deliveredMillisEach * BURST * 0.8))
  yield* small.tenant.leave
  const large = yield* burst(rig, "large", LARGE, visitsDuring(small.figures.deliveredMillisEach * LARGE))

  const writes = yield* countWrites(rig.clusters, 1)
  const { delivered } = yield* large.tenant.rotate(SHARED)
  yield* untilIdle(rig.fleet)
  const sharedRotation = { millis: round(delivered), writes: yield* writes }
  const managers = usage(rig.fleet, "manager")
  return { small: small.figures, large: large.figures, sharedRotation, managers, restart: yield* restart(rig, visit) }
}).pipe(Effect.scoped)
