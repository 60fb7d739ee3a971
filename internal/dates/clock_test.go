package dates

import (
	"testing"
	"time"
)

func TestDatesInProse(t *testing.T) {
	for want, texts := range map[string][]string{
		"2024-03-05 00:00": {
			"Tuesday, 5th March 2024", "Tuesday the 5th of March 2024", "5th of March, 2024", "March 5th 2024", "5. March 2024", "5 Mar. 2024",
			"5 March 2024 GMT", "2024-03-05Z", "2024 March 5", "2024年3月5日", "05MAR2024", "5 March 2024 12am", "Mar. 5, 2024", "Mar 5, '24",
		},
		"2024-03-05 05:00": {"March 5, 2024 EST", "2024-03-05 EST"},
		"2024-03-05 12:00": {"March 5, 2024 noon", "5 March 2024 at 12 noon", "5 March 2024, 12pm"},
		"2024-03-05 15:30": {
			"March 5, 2024 at 3.30pm", "5 March 2024 3:30 PM", "March 5, 2024, 3:30 p.m.", "15:30, 5 March 2024 (UTC)", "3:30 PM, March 5, 2024",
			"Mar. 5, 2024 10:30 a.m. ET", "10:30 AM EST, Tue March 5, 2024", "March 5, 2024 7:30 AM Pacific Standard Time", "2024.03.05 15:30",
			"2024-03-05 07:30 (Pacific Time)", "2024-03-05 10:30 Eastern", "Tue Mar 5 04:30:00 PM CET 2024", "March 5, 2024 15:30 PM",
			"05/Mar/2024:16:30:00 +0100", "2024/3/5 3:30:00 pm",
		},
		"2024-03-05 20:00": {"March 5, 2024 at 3pm ET", "Tuesday 5 March 2024 8pm", "8pm on 5 March 2024", "March 5, 2024 3 P.M. EST"},
		"2024-08-22 19:00": {"22nd August 2024 3pm ET", "August 22nd, 2024 at 3pm Eastern Daylight Time"},
		"2024-10-05 00:00": {"2024-OCT-05", "5 OCT 2024", "05-OCT-24"},
	} {
		for _, text := range texts {
			if got, err := Parse([]byte(text), ""); err != nil || got.UTC().Format(time.DateTime) != want+":00" {
				t.Errorf("%q: got %v and %v, want %s", text, got, err, want)
			}
		}
	}
}

func TestNoPartOfADateIsIgnored(t *testing.T) {
	for _, text := range []string{
		"March 5, 2024 yesterday", "March 5, 2024 midnight", "March 5, 2024 evening", "March 5, 2024 15:30 AM", "March 5, 2024 3pm IST",
		"March 5, 2024 IST", "March 5, 2024 3:30 PM India Standard Time", "2024-03-05 15:30 (Tokyo time)", "March 5, 2024 at 3.75pm",
		"March 5, 2024 3:30 PM Central European Time", "March 5, 2024 15h30", "March 5, 2024 at 15.30",
	} {
		if got, err := Parse([]byte(text), ""); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
