// With `--require`, makes Node's report read as that of a Node for musl.
const getReport = process.report.getReport.bind(process.report);
process.report.getReport = () => {
  const report = getReport();
  delete report.header.glibcVersionRuntime;
  return report;
};
