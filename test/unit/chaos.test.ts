import { describe, expect, it } from "vitest"
import { writesIn } from "../chaos/checker/etcd_watch.ts"
import { makePlan } from "../chaos/plan.ts"
import { judgeGrowth } from "../chaos/soak/growth.ts"
import { parseSample } from "../chaos/soak/sample.ts"

describe("the crash test's plan", () => {
  it("is a function of the seed", () => {
    expect(makePlan(7, 12)).toEqual(makePlan(7, 12))
    expect(makePlan(7, 12).actions).not.toEqual(makePlan(8, 12).actions)
    expect(makePlan(7, 12).faults).not.toEqual(makePlan(8, 12).faults)
  })

  it("kills every process and disturbs every link within 20 seeds", () => {
    const faults = Array.from({ length: 20 }, (_, seed) => makePlan(seed + 1, 12).faults).flat()
    const targetsOf = (verb: string) => new Set(faults.filter((fault) => fault.do === verb).map(({ target }) => target))
    expect(["kill", "freeze", "fail", "lag"].map((verb) => targetsOf(verb).size)).toEqual([8, 8, 7, 7])
  })
})

describe("the checker's watch", () => {
  const message = (...revisions: number[]) =>
    JSON.stringify({ result: { events: revisions.map((n) => ({ kv: { key: btoa("k"), mod_revision: `${n}` } })) } })

  it("takes revisions that follow one another, and refuses a history with a hole", () => {
    expect(writesIn(message(11, 12, 12), 10).map(({ revision }) => revision)).toEqual([11, 12, 12])
    expect(() => writesIn(message(11, 13), 10)).toThrow("jumps from revision 11 to 13")
    expect(() => writesIn(message(12), 10)).toThrow("jumps from revision 10 to 12")
    expect(() => writesIn('{"result":{"canceled":true,"compact_revision":"9"}}', 5)).toThrow("ended the watch")
  })
})

describe("the soak's rule", () => {
  const steady = { residentMB: 150, heapMB: 50, descriptors: 30, series: 900 }
  const grown = (shape: (n: number) => object) =>
    judgeGrowth(Array.from({ length: 90 }, (_, n) => ({ ...steady, ...shape(n) })))
      .filter(({ grew }) => grew)
      .map(({ figure }) => figure)
  const garbage = (n: number) => (n % 7) * 10

  it("passes a warm-up, garbage that is collected, and a late peak", () => {
    expect(grown((n) => ({ residentMB: 100 + Math.min(n, 29) * 3, series: 500 + Math.min(n, 29) * 20 }))).toEqual([])
    expect(grown((n) => ({ heapMB: 50 + garbage(n), descriptors: n > 85 ? 80 : 30 }))).toEqual([])
  })

  it("fails each figure that keeps rising, even under garbage", () => {
    expect(grown((n) => ({ residentMB: 150 + n }))).toEqual(["residentMB"])
    expect(grown((n) => ({ heapMB: 50 + n / 4 + garbage(n) }))).toEqual(["heapMB"])
    expect(grown((n) => ({ descriptors: 30 + n / 5 }))).toEqual(["descriptors"])
    expect(grown((n) => ({ series: 900 + n / 2 }))).toEqual(["series"])
  })

  it("gives no verdict on too few samples, or on metrics that lack a figure", () => {
    expect(() => judgeGrowth([steady, steady, steady])).toThrow("too few")
    const metrics = "# HELP x\nprocess_resident_memory_bytes 2e6\nnodejs_heap_size_used_bytes 1000000\n\n"
    expect(() => parseSample(metrics)).toThrow("process_open_fds")
    expect(parseSample(`${metrics}process_open_fds 9\n`)).toEqual({
      residentMB: 2,
      heapMB: 1,
      descriptors: 9,
      series: 3,
    })
  })
})
