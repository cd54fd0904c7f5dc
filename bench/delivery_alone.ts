/** What delivery costs where the cells' own work takes no CPU from it, as on a fleet. It explains a ratio, and has no limit. */
import { Console, Effect } from "effect"
import { BURST, spread } from "./compare.ts"
import { round, untilIdle, untilReported } from "./meters.ts"
import type { Rig } from "./rig.ts"
import type { Side, Timing } from "./side.ts"
import { namesFor } from "./work.ts"

/** Each cell's manager is stopped until the last object is on the cells. */
export const deliveryAlone = Effect.fnUntraced(function* (
  { fleet }: Rig,
  sides: Record<"baseline" | "cellgate", Side>,
  singleRounds: number,
) {
  yield* Console.error("The same with the cells' managers stopped")
  const pids = yield* Effect.forEach(fleet.cities, (city) => Effect.fromNullishOr(fleet.info().pids[`manager-${city}`]))
  const signal = (name: NodeJS.Signals) => Effect.sync(() => pids.forEach((pid) => process.kill(pid, name)))

  const alternate = Effect.fnUntraced(function* (rounds: number, units: number) {
    const timings = { baseline: new Array<Timing>(), cellgate: new Array<Timing>() }
    for (let index = 0; index < rounds; index++) {
      const names = namesFor(`alone-${units}-${index}`, units)
      for (const side of ["baseline", "cellgate"] as const) {
        const trial = Effect.andThen(signal("SIGSTOP"), sides[side].deliver(names, signal("SIGCONT")))
        timings[side].push(yield* trial.pipe(Effect.timeout("10 minutes"), Effect.ensuring(signal("SIGCONT"))))
        yield* Effect.andThen(units > 1 ? untilIdle(fleet) : untilReported(fleet), Effect.sleep(100))
      }
    }
    const [floor, cellgate] = [timings.baseline, timings.cellgate].map((own) => spread(own, "delivered")?.median)
    return { floor, cellgate, ratio: round((cellgate ?? Number.NaN) / (floor ?? Number.NaN)) }
  })
  return { deliver: yield* alternate(singleRounds, 1), burst: yield* alternate(1, BURST) }
})
