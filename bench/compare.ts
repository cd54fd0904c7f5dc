/** Times the same work on Cellgate and on a baseline, in alternation and after a warm-up. */
import { Console, Effect } from "effect"
import { countWrites, round, untilIdle, untilReported } from "./meters.ts"
import type { Rig } from "./rig.ts"
import type { Side, Timing } from "./side.ts"
import { namesFor } from "./work.ts"

export const BURST = 100
const WARM_UP = 10

export interface Plan {
  readonly singleRounds: number
  readonly burstRounds: number
  /** For what still goes on after a trial, such as Karmada's own status writes, to end before the next. */
  readonly pauseMillis: number
  readonly afterBurst?: Effect.Effect<unknown, { readonly message: string }>
}

export function spread(timings: ReadonlyArray<Timing>, part: keyof Timing) {
  const sorted = timings.flatMap((timing) => timing[part] ?? []).toSorted((a, b) => a - b)
  const at = (share: number): number => round(sorted[Math.ceil(sorted.length * share) - 1] ?? Number.NaN)
  return sorted.length > 0 ? { median: at(0.5), p99: at(0.99) } : undefined
}

/** Only the medians, for a trial whose writes are not counted. */
export const sideBySide = Effect.fnUntraced(function* (
  sides: Record<"baseline" | "cellgate", Side>,
  { rounds, warmUp, rest }: { readonly rounds: number; readonly warmUp: number; readonly rest: Effect.Effect<unknown> },
  trial: (side: Side, index: number) => ReturnType<Side["rotate"]>,
) {
  const timings = { baseline: new Array<Timing>(), cellgate: new Array<Timing>() }
  for (let index = 0; index < warmUp + rounds; index++) {
    for (const side of ["baseline", "cellgate"] as const) {
      const timing = yield* Effect.timeout(trial(sides[side], index), "5 minutes")
      if (index >= warmUp) timings[side].push(timing)
      yield* Effect.andThen(rest, Effect.sleep(100))
    }
  }
  const [floor, cellgate] = [timings.baseline, timings.cellgate].map((own) => spread(own, "delivered")?.median)
  return { floor, cellgate, ratio: round((cellgate ?? Number.NaN) / (floor ?? Number.NaN)) }
})

export const compare = Effect.fnUntraced(function* (
  rig: Rig,
  sides: Record<"baseline" | "cellgate", Side>,
  plan: Plan,
) {
  const pause = Effect.sleep(plan.pauseMillis)
  const rest = Effect.all([untilIdle(rig.fleet), plan.afterBurst ?? Effect.void, pause])

  const alternate = Effect.fnUntraced(function* (
    title: string,
    { rounds, units }: { readonly rounds: number; readonly units: number },
    trial: (side: Side, index: number) => ReturnType<Side["rotate"]>,
  ) {
    yield* Console.error(`${title}: ${rounds} times each`)
    const timings = { baseline: new Array<Timing>(), cellgate: new Array<Timing>() }
    const timed = Effect.fnUntraced(function* (side: keyof typeof sides, index: number) {
      timings[side].push(yield* Effect.timeout(trial(sides[side], index), "10 minutes"))
      yield* units > 1 ? rest : Effect.andThen(untilReported(rig.fleet), pause)
    })
    // Reading the counters costs the servers time, so the writes are those of the last round alone.
    const lastRound = Effect.fnUntraced(function* (side: keyof typeof sides) {
      const writes = yield* countWrites(rig.clusters, units)
      yield* Effect.all([pause, timed(side, rounds - 1), units > 1 ? Effect.void : rest])
      return yield* writes
    })
    for (let index = 0; index < rounds - 1; index++)
      yield* Effect.all([timed("baseline", index), timed("cellgate", index)])
    yield* rest
    const [baselineWrites, writes] = [yield* lastRound("baseline"), yield* lastRound("cellgate")]
    const [baseline, delivered] = [spread(timings.baseline, "delivered"), spread(timings.cellgate, "delivered")]
    return {
      title,
      rounds,
      ratio: round((delivered?.median ?? Number.NaN) / (baseline?.median ?? Number.NaN)),
      millis: { baseline, delivered, pods: spread(timings.cellgate, "pods"), ready: spread(timings.cellgate, "ready") },
      writes,
      baselineWrites,
    }
  })

  for (const side of Object.values(sides)) {
    const names = namesFor("warm", WARM_UP)
    yield* Effect.andThen(
      side.deliver(names),
      Effect.forEach(names, (name) => side.rotate(name)),
    )
  }
  yield* rest
  const single = { rounds: plan.singleRounds, units: 1 }
  return {
    deliver: yield* alternate("One Workload", single, (side, index) => side.deliver([`one-${index}`])),
    rotate: yield* alternate("One rotation", single, (side) => side.rotate("one-0")),
    burst: yield* alternate(`${BURST} Workloads at once`, { rounds: plan.burstRounds, units: BURST }, (side, index) =>
      side.deliver(namesFor(`burst-${index}`, BURST)),
    ),
  }
})

export type Comparison = Effect.Success<ReturnType<typeof compare>>
