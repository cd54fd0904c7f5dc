/** Steady churn with no faults, in which no manager may grow. */
import { type Fleet, startFleet } from "../../../sandbox/mod.ts"
import { launch } from "../../support/fleet.ts"
import { readFlags, wholeNumber } from "../flags.ts"
import { makeChurn } from "./churn.ts"
import { judgeGrowth } from "./growth.ts"
import { type Sample, takeSample } from "./sample.ts"

const values = readFlags("npm run soak -- [--minutes N]", { minutes: { type: "string", default: "15" } })
const minutes = wholeNumber("minutes", values.minutes, 1)

const row = (...cells: Array<string | number>) =>
  console.log(cells.map((cell) => String(typeof cell === "number" ? +cell.toFixed(1) : cell).padStart(12)).join(" "))

/** Samples each manager after each round, and prints the newest samples once a minute. */
async function soak(fleet: Fleet): Promise<Map<string, Sample[]>> {
  const { metrics, pids } = fleet.info()
  const managers = Object.keys(metrics).toSorted()
  const samples = new Map(managers.map((name) => [name, [] as Sample[]]))
  const [churn, start] = [makeChurn(fleet), Date.now()]
  row("minute", "manager", "residentMB", "heapMB", "descriptors", "series")
  for (let minute = 1; minute <= minutes; minute++) {
    while (Date.now() < start + minute * 60_000) {
      await churn.round()
      for (const [name, taken] of samples) taken.push(await takeSample(metrics[name]!))
    }
    for (const [name, taken] of samples) {
      // A new process would look small again.
      if (fleet.process(name).pid() !== pids[name]) throw new Error(`${name} has died`)
      const { residentMB, heapMB, descriptors, series } = taken.at(-1)!
      row(minute, name, residentMB, heapMB, descriptors, series)
    }
  }
  console.log(`\nMade ${churn.made()}. The lowest of each figure:`)
  return samples
}

console.log("Starting a sandbox")
const fleet = await launch((dir) => startFleet({ dir }))
const samples = await soak(fleet).finally(fleet.stop)

row("manager", "figure", "middle third", "last third", "limit", "verdict")
for (const [name, taken] of samples) {
  for (const { figure, before, after, limit, grew } of judgeGrowth(taken)) {
    row(name, figure, before, after, limit, grew ? "GREW" : "steady")
    if (grew) process.exitCode = 1
  }
}
