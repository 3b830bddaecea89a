from drp._records import Chart


def chart(topic, survey, asked):
    return Chart(questions=[topic])
