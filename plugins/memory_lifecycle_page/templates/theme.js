// Inside Airflow's frame, follow Airflow's theme rather than the system's.
if (frameElement) {
  const airflow = parent.document.documentElement;
  const follow = () => (document.documentElement.style.colorScheme = airflow.style.colorScheme);
  new MutationObserver(follow).observe(airflow, { attributeFilter: ["style"] });
  follow();
}
