/** `npm run bench`: each part on a sandbox of its own. See docs/design/performance.md. */
import { cpus, loadavg } from "node:os"
import { Console, Effect } from "effect"
import { Command, Flag } from "effect/cli"
import { runProgram } from "../cli/run_program.ts"
import manifest from "../package.json" with { type: "json" }
import { findKarmada } from "../sandbox/cluster/karmada_files.ts"
import { application } from "./application.ts"
import { compare } from "./compare.ts"
import { deliveryAlone } from "./delivery_alone.ts"
import { wholeFleet } from "./fleet/fleet.ts"
import { startFloor } from "./floor.ts"
import { growth } from "./growth.ts"
import { besideKarmada } from "./karmada.ts"
import { judge, type Results } from "./limits.ts"
import { round, usage } from "./meters.ts"
import { print } from "./print.ts"
import { startRig } from "./rig.ts"
import { unreferencedSecrets } from "./secrets.ts"
import { followedLogs } from "./streams.ts"

const PARTS = ["floor", "application", "growth", "secrets", "fleet", "streams", "karmada"] as const
type Part = (typeof PARTS)[number]

const besideFloor = Effect.fnUntraced(function* (quick: boolean) {
  const rig = yield* startRig("direct")
  const sides = { baseline: yield* startFloor(rig), cellgate: yield* rig.tenant("bench") }
  const plan = { singleRounds: quick ? 10 : 100, burstRounds: quick ? 1 : 3, pauseMillis: 100 }
  const compared = { ...(yield* compare(rig, sides, plan)), managers: usage(rig.fleet, "manager") }
  return { ...compared, alone: quick ? undefined : yield* deliveryAlone(rig, sides, 30) }
}, Effect.scoped)

const toggle = (name: string, description: string) =>
  Flag.Boolean(name).pipe(Flag.withDescription(description), Flag.withDefault(false))

const flags = {
  quick: toggle("quick", "Only the comparison with the floor, in fewer rounds"),
  json: toggle("json", "Print one JSON object in place of tables"),
  only: Flag.Literals("only", PARTS).pipe(Flag.withDescription("Run this part. It can be repeated"), Flag.atLeast(0)),
}

const bench = Command.make(
  "bench",
  flags,
  Effect.fnUntraced(function* ({ quick, json, only }) {
    const needsMore = (part: Part) => part === "streams" || (part === "karmada" && !process.env["KARMADA_BIN"])
    const usual = PARTS.filter((part) => (quick ? part === "floor" : !needsMore(part)))
    const parts = only.length > 0 ? only : usual
    // Before the other parts have taken their time.
    if (parts.includes("karmada")) yield* findKarmada({})
    const machine = { cores: cpus().length, cpu: cpus()[0]?.model, loadAtStart: round(loadavg()[0] ?? 0) }
    const run = <A, E>(part: Part, measure: Effect.Effect<A, E>) => (parts.includes(part) ? measure : Effect.undefined)
    const results: Results = {
      floor: yield* run("floor", besideFloor(quick)),
      application: yield* run("application", application(quick ? 3 : 9)),
      growth: yield* run("growth", growth),
      secrets: yield* run("secrets", unreferencedSecrets),
      fleet: yield* run("fleet", wholeFleet),
      streams: yield* run("streams", followedLogs),
      karmada: yield* run("karmada", besideKarmada),
    }
    const limits = judge(results)
    const { deliver, rotate, burst } = results.floor ?? {}
    const ratios = { deliverRatio: deliver?.ratio, rotateRatio: rotate?.ratio, burstRatio: burst?.ratio }
    if (json) yield* Console.log(JSON.stringify({ ...ratios, limits, ...results, machine }))
    else print(results, machine)
    const missed = limits.filter(({ met }) => !met).map(({ what }) => what)
    if (missed.length > 0) yield* Effect.fail({ message: `Past the limit: ${missed.join("; ")}` })
  }),
).pipe(Command.withDescription("Measure Cellgate's speed and memory, and set each figure beside its limit"))

runProgram(Command.run(bench, { version: manifest.version }))
