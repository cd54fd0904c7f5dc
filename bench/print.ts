/** The results as tables. */
import { Record } from "effect"
import { judge, type Results } from "./limits.ts"
import { type Counts, totalOf } from "./meters.ts"

function printWrites(writes: Readonly<Record<string, Counts>>): void {
  for (const [cluster, counts] of Object.entries(writes)) {
    const parts = Object.entries(counts).map(([key, count]) => `${count} ${key}`)
    console.log(`  ${cluster}: ${totalOf(counts)} (${parts.join(", ")})`)
  }
}

function printComparison(
  baseline: string,
  { managers, deliver, rotate, burst }: NonNullable<Results["karmada"]>,
): void {
  for (const { title, rounds, ratio, millis, writes, baselineWrites } of [deliver, rotate, burst]) {
    console.log(
      `\n${title}: ${ratio} times ${baseline}, over ${rounds} rounds. Milliseconds, then writes for each Workload or rotation:`,
    )
    console.table(Record.filter(millis, Boolean))
    printWrites(writes)
    const totals = Object.entries(baselineWrites).map(([cluster, counts]) => `${cluster} ${totalOf(counts)}`)
    console.log(`  ${baseline}: ${totals.join(", ")}`)
  }
  console.table(managers)
}

function printGrowth({ small, large, sharedRotation, managers, restart }: NonNullable<Results["growth"]>): void {
  console.log("\nGrowth:", { small, large, restart })
  console.table(managers)
  console.log(`Rotating the Secret that all ${large.count} share: ${sharedRotation.millis} ms, and these writes:`)
  printWrites(sharedRotation.writes)
}

export function print(results: Results, machine: object): void {
  if (results.floor) printComparison("the floor", results.floor)
  if (results.floor?.alone) console.log("\nWith the cells' managers stopped, in milliseconds:", results.floor.alone)
  if (results.application) {
    const { ratio, rounds, millis } = results.application
    console.log(`\nA 50-object application: ${ratio} times the floor, over ${rounds} rounds. Milliseconds:`)
    console.table(millis)
  }
  if (results.growth) printGrowth(results.growth)
  if (results.secrets) console.log("\nThe manager's memory, and unreferenced Secrets:", results.secrets)
  if (results.fleet) console.log("\nFleets: times are medians in milliseconds:", results.fleet)
  if (results.streams)
    console.log("\nFollowed logs: a rotation in milliseconds, and the manager's memory:", results.streams)
  if (results.karmada) printComparison("Karmada alone", results.karmada)
  console.log("\nMachine:", machine)
  console.table(judge(results))
}
