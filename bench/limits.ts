/** Each figure that has a limit, beside that limit. */
import type { Effect } from "effect"
import type { application } from "./application.ts"
import type { Comparison } from "./compare.ts"
import type { deliveryAlone } from "./delivery_alone.ts"
import type { wholeFleet } from "./fleet/fleet.ts"
import type { growth } from "./growth.ts"
import { round, sum, totalOf, type Usage } from "./meters.ts"
import type { unreferencedSecrets } from "./secrets.ts"
import type { followedLogs } from "./streams.ts"
import { CITIES } from "./work.ts"

type Measured = Comparison & { readonly managers: Readonly<Record<string, Usage>> }

export interface Results {
  readonly floor?: (Measured & { readonly alone?: Effect.Success<ReturnType<typeof deliveryAlone>> }) | undefined
  readonly application?: Effect.Success<ReturnType<typeof application>> | undefined
  readonly growth?: Effect.Success<typeof growth> | undefined
  readonly secrets?: Effect.Success<typeof unreferencedSecrets> | undefined
  readonly fleet?: Effect.Success<typeof wholeFleet> | undefined
  readonly streams?: Effect.Success<typeof followedLogs> | undefined
  readonly karmada?: Measured | undefined
}

type Limit = readonly [what: string, measured: number | undefined, atMost: number]

const ofRatios = (baseline: string, { deliver, rotate, burst }: Comparison, atMost: ReadonlyArray<number>) =>
  [deliver, rotate, burst].map(({ title, ratio }, index): Limit => [
    `${title}, times ${baseline}`,
    ratio,
    atMost[index] ?? 0,
  ])

function ofGrowth({ small, large, managers, restart, sharedRotation }: NonNullable<Results["growth"]>): Array<Limit> {
  const grown = (key: "deliveredMillisEach" | "readyMillisEach" | "managersCpuMillisEach") =>
    round(large[key] / small[key])
  const onCells = CITIES.map((city) => totalOf(sharedRotation.writes[city]))
  return [
    ["Growth in time to deliver each Workload", grown("deliveredMillisEach"), 1.3],
    ["Growth in time to Ready for each Workload", grown("readyMillisEach"), 1.3],
    ["Growth in the managers' CPU for each Workload", grown("managersCpuMillisEach"), 1.3],
    ["The manager's peak at 1,000 Workloads, MB", managers["manager"]?.peakMB, 350],
    ["The same, after a restart", restart.manager?.peakMB, 350],
    [
      "A cell manager's peak, MB",
      Math.max(...CITIES.map((city) => managers[`manager-${city}`]?.peakMB ?? Number.NaN)),
      200,
    ],
    ["Shared rotation: writes to a cell", Math.max(...onCells) || undefined, 1],
    // Less the user's own.
    [
      "Shared rotation: writes to report it",
      (totalOf(sharedRotation.writes["project"]) || Number.NaN) - 1,
      CITIES.length,
    ],
    ["Another tenant's wait, as a share of a burst of 100", small.neighbourShare, 0.1],
    ["The same, of a burst of 1,000", large.neighbourShare, 0.1],
    ["The same, of the backlog after a restart", restart.neighbourShare, 0.1],
  ]
}

const ofSecrets = ({ without, applied, restarted }: NonNullable<Results["secrets"]>): Array<Limit> => [
  ["10,000 unreferenced Secrets add, MB", applied.peakMB - without.residentMB, 30],
  ["The same, after a restart", restarted.peakMB - without.residentMB, 30],
]

const ofFloor = (floor: Comparison): Array<Limit> => [
  ...ofRatios("the floor", floor, [2, 1.5, 5]),
  ["Writes for a Workload in three cities", sum(Object.values(floor.deliver.writes).map(totalOf)) || undefined, 50],
]

const ofFleet = ({ small, real, large, dead }: NonNullable<Results["fleet"]>): Array<Limit> => [
  [`A rotation to ${real.cells} real cells, times the floor`, real.rotate.ratio, 2],
  ["Idle CPU with 50 cells that refuse, % of a core", dead.refusing.idleCpuPercent, 3],
  ["The same with 50 that hang", dead.hanging.idleCpuPercent, 3],
  [
    "The manager's memory for each idle cell, MB",
    round((large.idleMB - small.idleMB) / (large.cells - small.cells)),
    1,
  ],
]

const ofStreams = ({
  firstMinute,
  thirdMinute,
  ratio,
  silentFollowers,
}: NonNullable<Results["streams"]>): Array<Limit> => [
  ["Two minutes of a stopped reader add, MB", thirdMinute.residentMB - firstMinute.residentMB, 10],
  ["A rotation beside 100 followed logs, times one without", ratio, 1.5],
  ["Followers that hear nothing meanwhile", silentFollowers, 0],
]

/** What could not be measured, as memory where there is no /proc, is not met. */
export const judge = ({ floor, application, growth, secrets, fleet, streams, karmada }: Results) =>
  [
    ...(floor ? ofFloor(floor) : []),
    ...(application ? [["A 50-object application, times the floor", application.ratio, 2] as const] : []),
    ...(growth ? ofGrowth(growth) : []),
    ...(secrets ? ofSecrets(secrets) : []),
    ...(fleet ? ofFleet(fleet) : []),
    ...(streams ? ofStreams(streams) : []),
    ...(karmada ? ofRatios("Karmada alone", karmada, [1.5, 1.5, 1.5]) : []),
  ].map(([what, measured = Number.NaN, atMost]) => ({ what, measured, atMost, met: measured <= atMost }))
