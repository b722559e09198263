// How far to trust names and stacks, and what could mislead a reader who does not look there.
import { byId, element } from "./dom.js";
import { counted, formatCount, formatShare, percentOf } from "./format.js";

/** @import { Binary, Profile } from "./profile.js" */
/** @typedef {{text: string, remedy: string, misleads: boolean}} Finding */

/** Smaller shares are not worth the reader's time, unless a wrong file is the cause. */
const NOTABLE_PERCENT = 1;
const MAX_FINDINGS = 8;
const MAX_BINARIES = 200;

/** @param {Profile} profile */
export function countNames({ binaries }) {
	const samples = binaries.reduce((sum, binary) => sum + binary.samples, 0);

	return { samples, named: binaries.reduce((sum, binary) => sum - binary.unnamed, samples) };
}

/**
 * @param {Binary} binary
 * @param {number} whole
 * @returns {Finding[]}
 */
function judgeBinary({ name, samples, unnamed, verdict, reason, remedy }, whole) {
	const misleads = verdict === "mismatched";
	const cause = `in ${name}: ${reason || "no symbol covers these addresses"}.`;

	if (misleads || percentOf(unnamed, whole) >= NOTABLE_PERCENT)
		return [{ text: `${formatShare(unnamed, whole, 1)} have no name ${cause}`, remedy, misleads }];
	if (verdict !== "unproven" || percentOf(samples - unnamed, whole) < NOTABLE_PERCENT) return [];
	const share = formatShare(samples - unnamed, whole, 1);
	return [{ text: `${share} have unproven names ${cause}`, remedy, misleads }];
}

/**
 * @param {Profile} profile
 * @returns {Finding[]}
 */
function judgeStacks({ stacks }) {
	return stacks.faults
		.filter(({ samples }) => percentOf(samples, stacks.samples) >= NOTABLE_PERCENT)
		.map(({ samples, isGuess, binary, cause, remedy, misleads }) => {
			const share = formatShare(samples, stacks.samples, 1);

			return {
				text: `${share} are ${isGuess ? "guessed" : "cut"} in ${binary}: ${cause}.`,
				remedy,
				misleads,
			};
		});
}

/**
 * @param {Profile} profile
 * @returns {string[]}
 */
function describeLosses({ health, folding, functions, omittedMarkers }) {
	const share = Number(percentOf(folding.minPeriod, functions[0].wholeTotal).toPrecision(2));
	const losses = [
		health.isCut && "The recording ends early, or was never finished.",
		health.damagedBytes && `Skipped as damaged: ${counted(health.damagedBytes, "byte")}.`,
		health.lostSamples && `Lost while recording: ${counted(health.lostSamples, "sample")}.`,
		health.lostMarkers && `Lost while recording: ${counted(health.lostMarkers, "marker")}.`,
		health.throttles && "The kernel throttled sampling, so busy moments count for too little.",
		health.misorderedRecords &&
			"Some records were out of order, so samples may have the wrong command or library.",
		omittedMarkers && `The ${formatCount(omittedMarkers)} shortest markers are left out.`,
		folding.samples &&
			`To keep this page small, calls with under ${share.toLocaleString("en-US", { maximumFractionDigits: 9 })}% ` +
				`of the profile are folded into [rare calls] or their callers, in ${counted(folding.samples, "sample")}. ` +
				"Self shares are exact, and so are the table's totals unless marked ≥. " +
				"The graph, callers and callees lack the folded frames.",
	];

	return losses.filter((loss) => typeof loss === "string");
}

/** @param {string} remedy with commands in backquotes */
function drawRemedy(remedy) {
	const parts = remedy.split("`").map((text, i) => (i % 2 ? element("code", "", text) : text));

	return element("span", "muted", ...parts);
}

/**
 * @param {string} heading
 * @param {Finding[]} findings
 */
function drawFindings(heading, findings) {
	const items = findings
		.filter(({ misleads }, i) => misleads || i < MAX_FINDINGS)
		.map(({ text, remedy }) => element("li", "", `${text} `, drawRemedy(remedy)));

	return element("div", "finding", element("p", "", heading), element("ul", "", ...items));
}

/**
 * @param {Binary[]} binaries
 * @param {number} whole
 */
function drawBinaries(binaries, whole) {
	const rows = binaries
		.toSorted((a, b) => b.samples - a.samples)
		.slice(0, MAX_BINARIES)
		.map(({ name, samples, unnamed, verdict, buildId }) => [
			name,
			formatShare(samples, whole, 1),
			samples ? formatShare(samples - unnamed, samples, 1) : "",
			verdict,
			buildId,
		]);
	const table = element(
		"table",
		"binaries",
		...[["Binary", "Samples", "Named", "File", "Build-id"], ...rows].map((cells, i) =>
			element("tr", "", ...cells.map((text) => element(i ? "td" : "th", "", text))),
		),
	);

	return element("div", "scroll", table);
}

/** @param {Profile} profile */
export function showTrust(profile) {
	const { samples, named } = countNames(profile);
	const { stacks, binaries, nameDoubts } = profile;
	const ofNames = [...nameDoubts, ...binaries.flatMap((binary) => judgeBinary(binary, samples))];
	const ofStacks = judgeStacks(profile);
	const [complete, guessed, cut] = [
		stacks.samples - stacks.guessed - stacks.cut,
		stacks.guessed,
		stacks.cut,
	].map((count) => formatShare(count, stacks.samples, 1));
	const misleading = [
		...ofNames.filter(({ misleads }) => misleads).map(({ text }) => `Names: ${text}`),
		...ofStacks.filter(({ misleads }) => misleads).map(({ text }) => `Stacks: ${text}`),
	];

	byId("findings").append(
		drawFindings(`Names: ${formatShare(named, samples, 1)} of samples are named.`, ofNames),
		drawFindings(
			stacks.samples
				? `Stacks: ${complete} complete, ${guessed} guessed, ${cut} cut.`
				: "Stacks: no callers were recorded.",
			ofStacks,
		),
		drawBinaries(binaries, samples),
	);
	for (const text of [
		...profile.programFaults,
		...misleading.slice(0, MAX_FINDINGS),
		...describeLosses(profile),
	])
		byId("warnings").append(element("li", "", text));
}
