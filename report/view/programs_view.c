/* Prints the faults of report/query/programs.h. */
#include "report/view/programs_view.h"

#include "base/log.h"
#include "base/text.h"
#include "report/query/programs.h"

void programs_view(FILE *report, const struct profile *profile)
{
	AUTO_PROGRAM_FAULTS faults = program_faults_find(profile);

	vector_for_each (fault, &faults) {
		AUTO_BUFFER text = { 0 };

		text_append_printable(&text, fault->text);
		if (report)
			fprintf(report, "# Warning: %s\n#   %s\n", buffer_string(&text),
				fault->remedy);
		if (!report || !log_shares_terminal())
			log_warning("%s\n%s", fault->text, fault->remedy);
	}
	if (report && faults.count)
		fputs("#\n", report);
}
