"""Held out: not to be read while tuning."""

from benchmarks.jobs.office import Locale

DUTCH = Locale(
    "nl",
    {
        "Overig/Huisregels.docx": "Huisregels\nWie als laatste weggaat, sluit om 18 uur af.",
        "Overig/toestellen.csv": "Ruimte;Toestel\nBalie;11\nKantine;16\n",
        "Privé/weekendje weg.csv": "Post;Bedrag\nHuisje;285,00\nTrein;61,20\n",
        "niet vergeten.txt": "koffie halen\n2 sleutels laten bijmaken\n",
    },
    day="%d-%m-%Y",
)
PORTUGUESE = Locale(
    "pt",
    {
        "Diversos/Aviso do condomínio.pdf": "Aviso\nO elevador ficará parado no dia 12, das 8h às 11h.",
        "Diversos/ramais.csv": "Sala;Ramal\nRecepção;51\nCopa;58\n",
        "Pessoal/churrasco.csv": "Item;Valor\nCarvão;32,90\nBebidas;148,00\n",
        "lembretes.txt": "ligar para o chaveiro\ncomprar 3 pastas\n",
    },
    encoding="cp1252",
)
POLISH = Locale(
    "pl",
    {
        "Różne/Regulamin kuchni.docx": "Regulamin kuchni\nLodówkę opróżniamy w piątki o 15.",
        "Różne/telefony.csv": "Pokój;Wewnętrzny\nSekretariat;61\nPortiernia;63\n",
        "Prywatne/wakacje.csv": "Pozycja;Kwota\nPociąg;212,00\nNocleg;890,00\n",
        "do zrobienia.txt": "zamówić toner\noddać 2 klucze\n",
    },
    day="%d.%m.%Y",
    thousands=" ",
)
SWEDISH = Locale(
    "sv",
    {
        "Övrigt/Fikalista.docx": "Fikalista\nVi fikar på torsdagar klockan 14.",
        "Övrigt/anknytningar.csv": "Rum;Anknytning\nEntré;71\nFörråd;75\n",
        "Privat/semester.csv": "Post;Belopp\nStuga;4200,00\nFärja;860,00\n",
        "kom ihåg.txt": "köp 2 lampor\nring sotaren\n",
    },
    day="%Y-%m-%d",
    thousands=" ",
)
