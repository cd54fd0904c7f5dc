/** The same work on fleets of three sizes, with a tenth as many dead cells again, and what cells cost at rest. */
import { Console, Duration, Effect, Schedule } from "effect"
import { Cells } from "../../domain/api/fleet/cell.ts"
import { Workloads } from "../../domain/api/workload.ts"
import { ConfigMaps, Secrets } from "../../domain/kube/core.ts"
import { conditionOf } from "../../domain/status/conditions.ts"
import { listAll } from "../../infra/cluster/list_all.ts"
import { type Fleet, startFleet } from "../../sandbox/mod.ts"
import { sideBySide } from "../compare.ts"
import { startFloor } from "../floor.ts"
import { round, untilIdle, untilReported, usage } from "../meters.ts"
import { connect, makeRig, type Rig } from "../rig.ts"
import { isReady, lastOf } from "../side.ts"
import { type Arrival, configData, namesFor, scaleSettings, secretData, templateFor } from "../work.ts"
import { addDead, addStandIns } from "./cells.ts"

const REAL = 3
/** Every watch is renewed within this, and every probe has reached its longest pause. */
const REST = Duration.seconds(30)
const ROUNDS = { deliver: 5, rotate: 30 }

const startReal = (count: number) =>
  startFleet({ cells: namesFor("REAL", count), scheduler: false, accessApi: false, onProgress: Console.error })

/** Until the manager has said of each cell whether it is ready. */
const untilJudged = Effect.fnUntraced(function* (fleet: Fleet, live: number, dead: number) {
  const cells = listAll(yield* connect(fleet.project.kubeconfig), Cells, {})
  const isJudged = Effect.map(cells, (all) => {
    const count = (wanted: string) => all.filter(({ status }) => conditionOf(status, "Ready")?.status === wanted).length
    return count("True") === live && count("False") === dead
  })
  yield* Effect.timeout(Effect.repeat(isJudged, { until: Boolean, schedule: Schedule.spaced(2000) }), "5 minutes")
  yield* untilIdle(fleet)
}, Effect.scoped)

const atRest = Effect.fnUntraced(function* (fleet: Fleet) {
  const look = Effect.delay(
    Effect.suspend(() => Effect.fromNullishOr(usage(fleet, "manager")["manager"])),
    REST,
  )
  const [before, after] = [yield* look, yield* look]
  const idleCpuPercent = round((100 * (after.cpuSeconds - before.cpuSeconds)) / Duration.toSeconds(REST))
  return { idleCpuPercent, idleMB: after.residentMB }
})

/** A new image goes to one cell, then to a tenth of them, and then to the rest. */
const stagedRollout = Effect.fnUntraced(function* ({ cities, workloads, fleet, ownerOf }: Rig) {
  const metadata = { namespace: "staged", name: "staged" }
  const user = yield* ownerOf(fleet.project, metadata.namespace)
  const stages = [cities.slice(0, 1), cities.slice(1, 1 + Math.ceil(cities.length / 10))].map((own) => ({
    cities: own,
  }))
  const spec = { placements: [{ name: "main", cityCodes: cities, scaleSettings }], rollout: { stages } }
  const readyAt = (generation: number) =>
    workloads.seen(
      metadata,
      (workload: Arrival) => workload.status?.observedGeneration === generation && isReady(workload),
    )

  yield* user.create(ConfigMaps, { metadata, data: configData() })
  yield* user.create(Secrets, { metadata, data: secretData() })
  const first = readyAt(1)
  yield* user.create(Workloads, { metadata, spec: { ...spec, template: templateFor(metadata.name) } })
  yield* Effect.andThen(lastOf([first], 0), untilIdle(fleet))
  const [second, start] = [readyAt(2), performance.now()]
  yield* user.patch(Workloads, metadata, { spec: { template: templateFor(metadata.name, undefined, "app:2") } })
  return Math.round(yield* lastOf([second], start))
}, Effect.timeout("10 minutes"))

const ofSize = Effect.fnUntraced(function* (real: number, standIns: number) {
  const live = real + standIns
  yield* Console.error(`A fleet of ${live} cells`)
  const fleet = yield* startReal(real)
  const [more, dead] = [yield* addStandIns(fleet, standIns), yield* addDead(fleet, Math.ceil(live / 10))]
  yield* untilJudged(fleet, live, dead.cities.length)
  const rest = yield* atRest(fleet)

  const rig = yield* makeRig(fleet, more)
  const sides = { baseline: yield* startFloor(rig), cellgate: yield* rig.tenant("bench", undefined, dead.cities) }
  // The first round opens the connections.
  const plan = { warmUp: 1, rest: untilReported(fleet) }
  return {
    cells: live,
    dead: dead.cities.length,
    ...rest,
    deliver: yield* sideBySide(sides, { ...plan, rounds: ROUNDS.deliver }, (side, index) =>
      side.deliver([`one-${index}`]),
    ),
    rotate: yield* sideBySide(sides, { ...plan, rounds: ROUNDS.rotate }, (side) => side.rotate("one-0")),
    rolloutMillis: yield* stagedRollout(rig),
    peakMB: usage(fleet, "manager")["manager"]?.peakMB,
  }
}, Effect.scoped)

const fiftyDead = Effect.gen(function* () {
  yield* Console.error("50 dead cells")
  const fleet = yield* startReal(REAL)
  const dead = yield* addDead(fleet, 50)
  yield* untilJudged(fleet, REAL, dead.cities.length)
  const refusing = yield* atRest(fleet)
  yield* dead.hanging
  return { refusing, hanging: { ...(yield* atRest(fleet)), sockets: dead.sockets() } }
}).pipe(Effect.scoped)

export const wholeFleet = Effect.all({
  small: ofSize(REAL, 0),
  large: ofSize(REAL, 200 - REAL),
  dead: fiftyDead,
  real: ofSize(30, 0),
})
