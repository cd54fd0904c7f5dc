/** What delivery costs where the cells' own work takes no CPU from it, as on a fleet. It explains a ratio, and has no limit. */
import { Console, Effect } from "effect"
import { BURST, sideBySide } from "./compare.ts"
import { untilIdle, untilReported } from "./meters.ts"
import type { Rig } from "./rig.ts"
import type { Side } from "./side.ts"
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

  const trial = (units: number) => (side: Side, index: number) =>
    Effect.andThen(signal("SIGSTOP"), side.deliver(namesFor(`alone-${units}-${index}`, units), signal("SIGCONT"))).pipe(
      Effect.ensuring(signal("SIGCONT")),
    )
  return {
    deliver: yield* sideBySide(sides, { rounds: singleRounds, warmUp: 0, rest: untilReported(fleet) }, trial(1)),
    burst: yield* sideBySide(sides, { rounds: 1, warmUp: 0, rest: untilIdle(fleet) }, trial(BURST)),
  }
})
